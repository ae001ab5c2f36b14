// The functions that browser.hpp declares, as a library of Emscripten's. A `p` in a signature is a pointer or a size.
addToLibrary({
  $weftGpu__deps: ['$UTF8ToString', '$stringToUTF8', '$lengthBytesUTF8'],
  $weftGpu: {
    objects: [null],
    freeHandles: [],
    texts: ['', '', '', ''],
    limitNames: [
      'maxBufferSize', 'maxStorageBufferBindingSize', 'maxUniformBufferBindingSize', 'maxStorageBuffersPerShaderStage',
      'maxComputeWorkgroupStorageSize', 'maxComputeInvocationsPerWorkgroup', 'maxComputeWorkgroupSizeX',
      'maxComputeWorkgroupSizeY', 'maxComputeWorkgroupSizeZ',
    ],

    keep(object) {
      const handle = weftGpu.freeHandles.pop() ?? weftGpu.objects.length;
      weftGpu.objects[handle] = object;
      return handle;
    },

    /** Returns what `work` does, or 0 after noting what it threw. */
    orProblem: async (work) => {
      try {
        return await work();
      } catch (problem) {
        weftGpu.texts[0] = problem.message ?? `${problem}`;
        return 0;
      }
    },

    triples: (address, count) => Array.from({length: count}, (_, index) => {
      const first = address / 8 + 3 * index;
      return Array.from(HEAPU64.subarray(first, first + 3), Number);
    }),

    /** An adapter opens only one device, so each needs a new request. */
    requestAdapter: async () => {
      if (!navigator.gpu) {
        throw new Error(isSecureContext ? 'this browser has no WebGPU, or has it switched off'
                                        : 'a browser gives WebGPU only to pages from https or from localhost');
      }
      const adapter = await navigator.gpu.requestAdapter({powerPreference: 'high-performance'});
      if (!adapter) throw new Error("this browser's WebGPU has no GPU that it may use");
      return adapter;
    },

    describe({limits, features, info}) {
      const subgroups = features.has('subgroups') ? [info.subgroupMinSize, info.subgroupMaxSize] : [0, 0];
      return [
        ...weftGpu.limitNames.map((name) => limits[name]), ...subgroups, features.has('timestamp-query'),
        info.isFallbackAdapter || info.architecture == 'swiftshader',
      ].map(Number);
    },

    watch(device) {
      const gpu = {device, submitted: 0, finished: 0, destroy: () => device.destroy()};
      gpu.lose = (reason) => {
        gpu.loss ??= reason;
        gpu.wake?.();
      };
      device.lost.then(({reason, message}) => gpu.lose(`the browser lost the device: ${message || reason}`));
      device.addEventListener('uncapturederror', ({error}) => gpu.lose(error.message));
      // Each submission closes a scope, and so cannot seem to have finished before its errors are known.
      device.pushErrorScope('validation');
      return gpu;
    },

    /** Calls `work` with the device's state, which is lost if that throws. */
    guarded(handle, work) {
      const gpu = weftGpu.objects[handle];
      try {
        return work(gpu);
      } catch (problem) {
        gpu.lose(problem.message);
        return 0;
      }
    },

    /** Returns the device's encoder, outside any pass. */
    encoder(gpu) {
      gpu.pass?.end();
      gpu.pass = null;
      return gpu.encoder ??= gpu.device.createCommandEncoder();
    },

    /** The copies come after those of earlier submissions, which may be to the same place. */
    download: async (gpu, buffer, downloads, earlier) => {
      const end = downloads.reduce((most, [, offset, bytes]) => Math.max(most, offset + bytes), 0);
      const size = Math.ceil(end / 4) * 4;
      await Promise.all([earlier, buffer.mapAsync(GPUMapMode.READ, 0, size)]);
      const mapped = buffer.getMappedRange(0, size);
      // After a loss the program has stopped waiting, and may have freed the destinations.
      if (!gpu.loss) for (const [to, offset, bytes] of downloads) HEAPU8.set(new Uint8Array(mapped, offset, bytes), to);
      buffer.unmap();
    },
  },

  weft_gpu_text__sig: 'iipp',
  weft_gpu_text: (which, to, capacity) => {
    if (capacity != 0) stringToUTF8(weftGpu.texts[which], to, capacity);
    return lengthBytesUTF8(weftGpu.texts[which]);
  },

  weft_gpu_find_adapter__sig: 'ip',
  weft_gpu_find_adapter__deps: ['$weftGpu'],
  weft_gpu_find_adapter__async: true,
  weft_gpu_find_adapter: (found) => weftGpu.orProblem(async () => {
    const adapter = await weftGpu.requestAdapter();
    const {vendor, architecture, description} = adapter.info;
    const model = description || `${vendor} ${architecture}`.trim() || 'a GPU that the browser does not name';
    weftGpu.texts = ['', model, navigator.userAgent, vendor];
    HEAPF64.set(weftGpu.describe(adapter), found / 8);
    return 1;
  }),

  weft_gpu_open__sig: 'ip',
  weft_gpu_open__async: true,
  weft_gpu_open: (limits) => weftGpu.orProblem(async () => {
    const adapter = await weftGpu.requestAdapter();
    return weftGpu.keep(weftGpu.watch(await adapter.requestDevice({
      requiredLimits: Object.fromEntries(weftGpu.limitNames.map((name, index) => [name, HEAPF64[limits / 8 + index]])),
      requiredFeatures: ['subgroups', 'timestamp-query'].filter((feature) => adapter.features.has(feature)),
    })));
  }),

  weft_gpu_create_buffer__sig: 'iiip',
  weft_gpu_create_buffer__async: true,
  weft_gpu_create_buffer: (handle, kind, size) => weftGpu.orProblem(async () => {
    const {device} = weftGpu.objects[handle];
    const {STORAGE, UNIFORM, MAP_READ, COPY_SRC, COPY_DST, QUERY_RESOLVE} = GPUBufferUsage;
    const usage = COPY_DST | [STORAGE | COPY_SRC | QUERY_RESOLVE, UNIFORM | COPY_SRC, MAP_READ][kind];
    device.pushErrorScope('out-of-memory');
    const buffer = device.createBuffer({size, usage});
    if (!await device.popErrorScope()) return weftGpu.keep(buffer);
    buffer.destroy();
    return 0;
  }),

  weft_gpu_create_pipeline__sig: 'iipppppp',
  weft_gpu_create_pipeline__async: true,
  weft_gpu_create_pipeline: (handle, wgsl, wgslBytes, entry, entryBytes, layout, count) => weftGpu.orProblem(async () => {
    const {device} = weftGpu.objects[handle];
    const entries = Array.from({length: count}, (_, index) => {
      const [binding, kind] = HEAPU32.subarray(layout / 4 + 2 * index);
      const type = ['uniform', 'storage', 'read-only-storage'][kind];
      return {binding, visibility: GPUShaderStage.COMPUTE, buffer: {type, hasDynamicOffset: type == 'uniform'}};
    });
    device.pushErrorScope('validation');
    const module = device.createShaderModule({code: UTF8ToString(wgsl, wgslBytes)});
    const groupLayout = device.createBindGroupLayout({entries});
    const whole = device.createPipelineLayout({bindGroupLayouts: [groupLayout]});
    const error = await device.popErrorScope();
    if (error) throw error;
    const compute = {module, entryPoint: UTF8ToString(entry, entryBytes)};
    const pipeline = await device.createComputePipelineAsync({layout: whole, compute});
    return weftGpu.keep({pipeline, groupLayout, entries, hasUniform: entries.some((each) => each.buffer.hasDynamicOffset)});
  }),

  weft_gpu_wait__sig: 'vid',
  weft_gpu_wait__async: true,
  weft_gpu_wait: (handle, submission) => weftGpu.orProblem(async () => {
    const gpu = weftGpu.objects[handle];
    while (gpu.finished < submission && !gpu.loss) await new Promise((resolve) => gpu.wake = resolve);
  }),

  weft_gpu_yield__async: true,
  weft_gpu_yield: () => new Promise((resolve) => setTimeout(resolve)),

  weft_gpu_is_lost: (handle) => {
    const {loss} = weftGpu.objects[handle];
    if (loss) weftGpu.texts[0] = loss;
    return !!loss;
  },

  weft_gpu_destroy: (handle) => {
    if (handle == 0) return;
    const object = weftGpu.objects[handle];
    // Destroying a buffer would cancel its mapping.
    if (object.downloaded) object.downloaded.then(() => object.destroy());
    else object.destroy?.();
    weftGpu.objects[handle] = null;
    weftGpu.freeHandles.push(handle);
  },

  weft_gpu_create_bind_group__sig: 'iiip',
  weft_gpu_create_bind_group: (handle, pipeline, ranges) => weftGpu.guarded(handle, ({device}) => {
    const {groupLayout, entries} = weftGpu.objects[pipeline];
    return weftGpu.keep(device.createBindGroup({
      layout: groupLayout,
      entries: weftGpu.triples(ranges, entries.length).map(([buffer, offset, size], index) => (
          {binding: entries[index].binding, resource: {buffer: weftGpu.objects[buffer], offset, size}})),
    }));
  }),

  weft_gpu_write__sig: 'viippp',
  weft_gpu_write: (handle, to, offset, from, bytes) => weftGpu.guarded(handle, ({device}) => {
    device.queue.writeBuffer(weftGpu.objects[to], offset, HEAPU8.subarray(from, from + bytes));
  }),

  weft_gpu_copy__sig: 'viipipp',
  weft_gpu_copy: (handle, to, toOffset, from, fromOffset, bytes) => weftGpu.guarded(handle, (gpu) => {
    weftGpu.encoder(gpu).copyBufferToBuffer(weftGpu.objects[from], fromOffset, weftGpu.objects[to], toOffset, bytes);
  }),

  weft_gpu_clear__sig: 'viipp',
  weft_gpu_clear: (handle, buffer, offset, bytes) => weftGpu.guarded(handle, (gpu) => {
    weftGpu.encoder(gpu).clearBuffer(weftGpu.objects[buffer], offset, bytes);
  }),

  weft_gpu_dispatch__sig: 'viiipiii',
  weft_gpu_dispatch: (handle, pipelineHandle, group, uniformOffset, x, y, z) => weftGpu.guarded(handle, (gpu) => {
    const {pipeline, hasUniform} = weftGpu.objects[pipelineHandle];
    gpu.pass ??= weftGpu.encoder(gpu).beginComputePass();
    gpu.pass.setPipeline(pipeline);
    gpu.pass.setBindGroup(0, weftGpu.objects[group], hasUniform ? [uniformOffset] : []);
    gpu.pass.dispatchWorkgroups(x, y, z);
  }),

  weft_gpu_write_timestamp: (handle, query, capacity) => weftGpu.guarded(handle, (gpu) => {
    gpu.querySet ??= gpu.device.createQuerySet({type: 'timestamp', count: capacity});
    weftGpu.encoder(gpu).beginComputePass({timestampWrites: {querySet: gpu.querySet, endOfPassWriteIndex: query}}).end();
  }),

  weft_gpu_resolve_timestamps: (handle, count, to) => weftGpu.guarded(handle, (gpu) => {
    weftGpu.encoder(gpu).resolveQuerySet(gpu.querySet, 0, count, weftGpu.objects[to], 0);
  }),

  weft_gpu_submit__sig: 'diipp',
  weft_gpu_submit: (handle, readBack, downloads, count) => {
    const submission = ++weftGpu.objects[handle].submitted;
    weftGpu.guarded(handle, (gpu) => {
      const {device} = gpu;
      const commands = weftGpu.encoder(gpu).finish();
      gpu.encoder = null;
      device.queue.submit([commands]);
      const accepted = Promise.all([device.popErrorScope(), gpu.latest]).then(([error]) => {
        if (error) gpu.lose(error.message);
      });
      device.pushErrorScope('validation');
      const buffer = weftGpu.objects[readBack];
      const done = count == 0 ? Promise.all([accepted, device.queue.onSubmittedWorkDone()])
                              : weftGpu.download(gpu, buffer, weftGpu.triples(downloads, count), accepted);
      gpu.latest = done.then(() => {
        gpu.finished = submission;
        gpu.wake?.();
      }, (problem) => gpu.lose(`the browser lost the device: ${problem.message}`));
      if (count != 0) buffer.downloaded = gpu.latest;
    });
    return submission;
  },

  weft_gpu_finished: (handle) => weftGpu.objects[handle].finished,
});
