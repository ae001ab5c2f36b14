// The JavaScript half of start.cpp.

// `weft_web_main` takes the place of both the constructors and `main`.
addAtInit(`
  wasmExports['__wasm_call_ctors'] = () => {};
  _main = (count, words) => wasmExports['weft_web_main'](count, words).catch(weftCrash);`);

addToLibrary({
  $weftCrash: (problem) => {
    err(`The program crashed: ${problem instanceof WebAssembly.Exception ? 'an exception was not caught' : problem}`);
    return weftEnd(134);
  },

  $weftEnd: (status) => {
    Module['onExit']?.(status);
    return new Promise(() => {});
  },

  weft_web_end__deps: ['$weftEnd', '$weftCrash'],
  weft_web_end__async: true,
  weft_web_end: (status) => {
#if SYSCALLS_REQUIRE_FILESYSTEM
    FS.quit();  // Shows a last line that has no newline.
#endif
    return weftEnd(status);
  },
});
