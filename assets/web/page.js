// The page does what a canvas does badly: it shows the download, and takes text
// in real fields, so that phones show a keyboard and password managers work. All
// else is the Go program, which reaches the page through globalThis.boxfall.
"use strict";

const settings = document.currentScript.dataset;
const $ = (selector) => document.querySelector(selector);
const form = $("form"); // the lab has none

// A player may press Play before the program has arrived, so the answer waits
// in a promise.
let greeting;

function openForm() {
  const button = $("button");
  button.disabled = false;
  button.textContent = "Play";
  greeting = new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      button.disabled = true;
      button.textContent = "Joining…";
      $("#problem").textContent = "";
      quietly(() => localStorage.setItem("boxfall-name", $("#name").value));
      resolve({ name: $("#name").value, password: $("#password")?.value ?? "" });
    };
  });
}

// Storage and history throw in sandboxed frames, and the game needs neither.
function quietly(action) {
  try {
    action();
  } catch {}
}

function cover(problem) {
  if (document.fullscreenElement) document.exitFullscreen();
  $("#cover").hidden = false;
  $("#problem").textContent = problem;
}

function fail(problem) {
  $("#loading").hidden = true;
  if (form) form.hidden = true;
  cover(problem);
}

let queryTimer;

globalThis.boxfall = {
  // The lab's exported experiment as a query, or undefined on a game's page.
  lab: settings.lab,
  onGreeting: (callback) => greeting.then(callback),
  fail,
  retry(problem) {
    cover(problem);
    openForm();
    ($("#password") ?? $("button")).focus();
    $("#password")?.select();
  },
  uncover() {
    $("#cover").hidden = true;
    $("canvas").focus({ preventScroll: true });
  },
  // A slider changes the query on every frame, and browsers ration such changes.
  setQuery(query) {
    clearTimeout(queryTimer);
    queryTimer = setTimeout(() => quietly(() => history.replaceState(null, "", `?${query}`)), 200);
  },
};

// A Boxfall server sends the program with Content-Encoding, and the browser
// unpacks it. A plain file server sends the gzip file as it is.
const isPacked = (bytes) => bytes[0] === 0x1f;

async function download() {
  if (location.protocol === "file:") {
    throw new Error("browsers do not load WebAssembly from a folder. Serve the folder over HTTP, with any file server");
  }
  const response = await fetch(settings.wasm);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const reader = response.body.getReader();
  const chunks = [];
  let received = 0;
  for (let part; !(part = await reader.read()).done; ) {
    chunks.push(part.value);
    received += part.value.length;
    const share = Math.min(received / (isPacked(chunks[0]) ? settings.packedSize : settings.size), 1);
    $("progress").value = share;
    $("#status").textContent = `Loading: ${Math.floor(share * 100)}% of ${(settings.packedSize / 1e6).toFixed(1)} MB`;
  }
  let stream = new Blob(chunks).stream();
  if (isPacked(chunks[0])) stream = stream.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

async function run() {
  const go = new Go();
  const { instance } = await WebAssembly.instantiate(await download(), go.importObject);
  $("#loading").hidden = true;
  await go.run(instance);
  fail("The game has stopped. Reload the page to start it again.");
}

// Ebitengine swallows every key, the browser's own shortcuts included.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || /^F\d+$/.test(event.key)) event.stopPropagation();
}, { capture: true });

// It also misses a touch that the system takes away, which would hold on to its box.
addEventListener("touchcancel", (event) => event.target.dispatchEvent(new TouchEvent("touchend", {
  targetTouches: [...event.targetTouches],
})));

if (form) {
  quietly(() => ($("#name").value ||= localStorage.getItem("boxfall-name") ?? ""));
  openForm();
}
run().catch((error) => fail(`The game could not be loaded: ${error.message}.`));
