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
  const button = $("#play");
  button.disabled = false;
  button.textContent = "Play";
  greeting = new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      button.disabled = true;
      button.textContent = "Joining…";
      $("#problem").textContent = "";
      quietly(() => localStorage.setItem("boxfall-name", $("#name").value));
      resolve({ name: $("#name").value, room: $("#room").value, password: $("#password").value });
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
  $("#problem").scrollIntoView({ block: "nearest" });
}

// stop shows a problem and one button, which is the way on.
function stop(problem, caption, onward) {
  $("#loading").hidden = true;
  if (form) form.hidden = true;
  const onclick = () => {
    $("#onward").hidden = true;
    $("#problem").textContent = "";
    if (form) form.hidden = false;
    onward();
  };
  Object.assign($("#onward"), { hidden: false, textContent: caption, onclick });
  cover(problem);
  $("#onward").focus({ preventScroll: true });
}

const fail = (problem) => stop(problem, "Try again", () => location.reload());

let queryTimer;
let hasEntered = false;

// A host link's key moves from the address bar, where it would be seen or sent on
// with an invitation, to the storage of this tab.
let hostKey = "";
function takeHostKey() {
  const key = location.hash.match(/^#host=(.+)/)?.[1];
  quietly(() => key && sessionStorage.setItem("boxfall-host", key));
  quietly(() => key && history.replaceState(null, "", location.pathname + location.search));
  quietly(() => (hostKey = sessionStorage.getItem("boxfall-host") ?? ""));
  hostKey = key ?? hostKey;
  return key;
}

globalThis.boxfall = {
  // The lab's exported experiment as a query, or undefined on a game's page.
  lab: settings.lab,
  onGreeting: (callback) => greeting.then(callback),
  fail,
  stop,
  retry(problem, wantsPassword) {
    openForm();
    $("#cover").hidden = false; // or nothing in it can take the focus
    if (wantsPassword) $("#password-row").hidden = false; // the server may have gained one since the page loaded
    $(wantsPassword ? "#password" : "#play").focus({ preventScroll: true });
    if (wantsPassword) $("#password").select();
    cover(problem);
  },
  // The first room takes the page's place in the history, and each later one adds to it.
  setRoom(room, link) {
    $("#room").value = room;
    document.title = `Boxfall · ${room}`;
    const isSame = room === $("#room").defaultValue && !hasEntered;
    const write = hasEntered && history.state?.room !== room ? "pushState" : "replaceState";
    quietly(() => history[write]({ room }, "", isSame ? location.href : link + location.search));
    hasEntered = true;
  },
  onMove(callback) {
    addEventListener("popstate", ({ state }) => {
      if (!state?.room) return;
      if (hasEntered) callback(state.room);
      else $("#room").value = state.room;
    });
  },
  // A hidden tab's own timers may run once a minute, but a worker's keep time.
  whileHidden(callback) {
    const clock = new Blob(["setInterval(() => postMessage(0), 100)"], { type: "text/javascript" });
    quietly(() => (new Worker(URL.createObjectURL(clock)).onmessage = () => document.hidden && callback()));
  },
  hostKey: () => hostKey,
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
  const response = await fetch(settings.wasm);
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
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

// obstacle says why this browser cannot run the game, if it cannot.
function obstacle() {
  const instead = form ? `\nThe desktop game can join this room too: boxfall join ${location.origin}${location.pathname}` : "";
  if (location.protocol === "file:") {
    return "Browsers do not load WebAssembly from a folder. Serve the folder over HTTP, with any file server.";
  }
  if (!globalThis.WebAssembly) {
    return `The game needs WebAssembly, which this browser lacks or has switched off. Allow it for this site, or use another browser.${instead}`;
  }
  if (!document.createElement("canvas").getContext("webgl2")) {
    return `The game needs WebGL 2, which this browser lacks or has switched off. Turn on graphics acceleration in its settings, or use another browser.${instead}`;
  }
}

// Browsers word these failures differently, and none of them plainly.
function downloadProblem(error) {
  if (error instanceof WebAssembly.CompileError) return "what arrived is not the game, or this browser is too old for it";
  if (["TypeError", "ReferenceError", "AbortError"].includes(error.name)) return "the connection to the server failed";
  return error.message;
}

async function run() {
  const problem = obstacle();
  if (problem) return fail(problem);
  let go, instance;
  try {
    go = new Go();
    ({ instance } = await WebAssembly.instantiate(await download(), go.importObject));
  } catch (error) {
    return fail(`The game could not be downloaded: ${downloadProblem(error)}.`);
  }
  $("#loading").hidden = true;
  await go.run(instance).finally(() => fail("The game has stopped unexpectedly."));
}

// Chromium puts input and frames before the network, so if frames come more slowly than a
// held key repeats, no packet is read. After a slow frame the next is therefore asked
// for from a timer, which waits its turn behind the packets.
{
  const requestFrame = requestAnimationFrame.bind(globalThis);
  let last = 0, isSlow = false;
  globalThis.requestAnimationFrame = (draw) => {
    const request = () => requestFrame((time) => {
      if (time > last) [last, isSlow] = [time, time - last > 25];
      draw(time);
    });
    if (isSlow) setTimeout(request);
    else request();
  };
}

// Ebitengine swallows every key, the browser's own shortcuts included.
addEventListener("keydown", (event) => {
  const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const undo = !event.altKey && event.key === "z";
  if ((modified && !undo) || /^F\d+$/.test(event.key)) event.stopPropagation();
}, { capture: true });

if (form) {
  quietly(() => ($("#name").value ||= localStorage.getItem("boxfall-name") ?? ""));
  takeHostKey();
  addEventListener("hashchange", () => takeHostKey() && hasEntered && location.reload());
  const freshRooms = $("#new-room").value.split(" ");
  $("#new-room").onclick = () => {
    freshRooms.push(($("#room").value = freshRooms.shift()));
    $("#play").focus();
  };
  openForm();
}
run();
