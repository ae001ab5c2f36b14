#preprocess
// Says what a browser lacks before the program loads, which would fail with no useful message.
{
  const moduleWith64BitMemory = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 5, 3, 1, 4, 0]);
  const lacks = [];
  if (!globalThis.WebAssembly?.validate(moduleWith64BitMemory)) lacks.push("WebAssembly's 64-bit memory (Memory64)");
  if (!globalThis.WebAssembly?.Suspending) lacks.push("WebAssembly's promise integration (JSPI)");
  if (lacks.length != 0 && !globalThis.navigator?.gpu) lacks.unshift('WebGPU');
  let problem = '';
  if (lacks.length != 0) {
    problem = `This browser cannot run the program, since it lacks ${lacks.join(' and ')}. A current Chrome or Edge can.`;
  } else if (globalThis.location?.protocol == 'file:' && !{{{ SINGLE_FILE }}}) {
    problem = 'A browser loads the program only from a web server. Run `python3 -m http.server -b 127.0.0.1` in its folder.';
  }
  if (problem) {
    (Module['printErr'] ?? console.error)(problem);
    Module['onExit']?.(1);
    throw new Error(problem);
  }
}
