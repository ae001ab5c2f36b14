// What main.cpp calls, as a library of Emscripten's. `viewer` is in page.html. A `p` in a signature is a pointer.
addToLibrary({
  page_start__sig: 'vpp',
  page_start__deps: ['$UTF8ToString'],
  page_start: (device, settings) => {
    viewer.device = UTF8ToString(device);
    HEAPU32.set([viewer.width, viewer.height, viewer.samples], settings / 4);
  },

  page_next_frame__sig: 'vp',
  page_next_frame__async: true,
  page_next_frame: (orbit) => new Promise(requestAnimationFrame).then(() => {
    HEAPF32.set([viewer.turn, viewer.tilt, viewer.zoom], orbit / 4);
  }),

  page_show__sig: 'vpiiid',
  page_show: (pixels, width, height, samples, pathsPerSecond) => {
    const bytes = new Uint8ClampedArray(HEAPU8.subarray(pixels, pixels + 4 * width * height));
    viewer.show(new ImageData(bytes, width, height), samples, pathsPerSecond);
  },
});
