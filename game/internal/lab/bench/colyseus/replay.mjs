// Replays a pose trace through @colyseus/schema and prints, as one JSON object,
// what its patches cost.
//
//   boxfall serve --scene rain --duration 15s --trace TRACE.csv
//   npm install && node replay.mjs TRACE.csv
//
// That trace is the first workload of "boxfall bench bandwidth", whose figure
// compares with "steady" under "quantised" here.
//
// The trace has the header "tick,id,x,y,angle" (pixels, radians) and a row for
// every live box on every tick, in tick order. An id that first appears is a
// spawn; one that stops appearing is a despawn.
//
// Byte counts are the schema patch alone. A Colyseus room adds one protocol
// byte per patch, and WebSocket adds its frame header. Nothing is compressed.
import { readFileSync } from "node:fs";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

const TICK_RATE = 120;
const WARMUP_TICKS = 5 * TICK_RATE; // one box lifetime: the world is full after it
const BOX_SIZE = 32;

Encoder.BUFFER_SIZE = 1 << 20;

// A variant gives the field types, and maps trace values to the values that the
// client must end up with.
const VARIANTS = {
  float32: {
    positionType: t.float32,
    angleType: t.float32,
    position: Math.fround,
    angle: Math.fround,
  },
  // 1/16 px in an int16 covers +-2048 px; a trace beyond that fails the check.
  quantised: {
    positionType: t.int16,
    angleType: t.uint16,
    position: (px) => Math.round(px * 16),
    angle: (rad) => Math.round((rad / (2 * Math.PI)) * 4096) & 4095,
  },
};

// Returns one array of rows per tick.
function readTrace(path) {
  const [header, ...lines] = readFileSync(path, "utf8").trim().split(/\r?\n/);
  if (header !== "tick,id,x,y,angle") throw new Error(`unexpected header: ${header}`);
  const ticks = [];
  for (const line of lines) {
    const [tick, id, x, y, angle] = line.split(",");
    (ticks[+tick] ??= []).push({ id, x: +x, y: +y, angle: +angle });
  }
  return Array.from(ticks, (rows) => rows ?? []);
}

// The trace has no colours; any 24-bit value costs the same.
const colourOf = (id) => Math.imul(+id, 0x9e3779b1) >>> 8;

// Brings the server's state up to date, assigning only the fields that changed.
function apply(boxes, Box, poses, gone) {
  for (const id of gone) boxes.delete(id);
  for (const { id, x, y, angle } of poses) {
    const box = boxes.get(id);
    if (!box) {
      boxes.set(id, new Box({ x, y, angle, colour: colourOf(id), size: BOX_SIZE }));
      continue;
    }
    if (box.x !== x) box.x = x;
    if (box.y !== y) box.y = y;
    if (box.angle !== angle) box.angle = angle;
  }
}

// Throws unless the client holds exactly the expected boxes.
function check(boxes, poses, tick) {
  if (boxes.size !== poses.length) {
    throw new Error(`tick ${tick}: decoded ${boxes.size} boxes, want ${poses.length}`);
  }
  for (const want of poses) {
    const got = boxes.get(want.id);
    const same = got && got.x === want.x && got.y === want.y && got.angle === want.angle &&
      got.colour === colourOf(want.id) && got.size === BOX_SIZE;
    if (!same) {
      throw new Error(`tick ${tick}: decoded ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
    }
  }
}

// Returns one sample per tick.
function replay(ticks, variant) {
  const Box = schema({
    x: variant.positionType(),
    y: variant.positionType(),
    angle: variant.angleType(),
    colour: t.uint32(),
    size: t.uint8(),
  }, "Box");
  const World = schema({ boxes: t.map(Box) }, "World");

  const server = new World();
  const client = new World();
  const encoder = new Encoder(server);
  const decoder = new Decoder(client);
  decoder.decode(encoder.encodeAll()); // the client joins an empty world
  encoder.discardChanges();

  return ticks.map((rows, tick) => {
    const poses = rows.map((row) => ({
      id: row.id,
      x: variant.position(row.x),
      y: variant.position(row.y),
      angle: variant.angle(row.angle),
    }));
    const live = new Set(rows.map((row) => row.id));
    const gone = [...server.boxes.keys()].filter((id) => !live.has(id));

    const start = performance.now();
    apply(server.boxes, Box, poses, gone);
    const assigned = performance.now();
    const patch = encoder.encode();
    encoder.discardChanges();
    const encoded = performance.now();

    decoder.decode(patch);
    check(client.boxes, poses, tick);
    return {
      boxes: rows.length,
      bytes: patch.length,
      assignUs: (assigned - start) * 1000,
      encodeUs: (encoded - assigned) * 1000,
    };
  });
}

// Times are medians, which a busy machine disturbs less than means.
function summarise(samples) {
  if (samples.length === 0) return null;
  const round = (n) => +n.toFixed(2);
  const sum = (key) => samples.reduce((total, s) => total + s[key], 0);
  const median = (key) => samples.map((s) => s[key]).sort((a, b) => a - b)[samples.length >> 1];
  const bytes = sum("bytes");
  return {
    ticks: samples.length,
    totalBytes: bytes,
    bytesPerBoxPerTick: round(bytes / sum("boxes")),
    kbitPerSecond: round((bytes * 8 * TICK_RATE) / samples.length / 1000),
    assignUsPerTick: round(median("assignUs")),
    encodeUsPerTick: round(median("encodeUs")),
  };
}

if (process.argv.length !== 3) {
  console.error("usage: node replay.mjs TRACE.csv");
  process.exit(2);
}
const ticks = readTrace(process.argv[2]);
const report = { trace: process.argv[2], node: process.version };
for (const [name, variant] of Object.entries(VARIANTS)) {
  const samples = replay(ticks, variant);
  report[name] = { whole: summarise(samples), steady: summarise(samples.slice(WARMUP_TICKS)) };
}
console.log(JSON.stringify(report, null, 2));
