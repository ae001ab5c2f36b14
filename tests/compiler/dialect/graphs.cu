// Graphs that are built node by node, their updates, and the memory that they allocate.
// RUN: %cuda %s -o %t && %on_each_device %t
#include "cuda_checks.h"

__global__ void append(unsigned* x, unsigned digit) { *x = *x * 10 + digit; }

struct Append : cudaKernelNodeParams {
  Append(unsigned* to, unsigned last) : cudaKernelNodeParams{(void*)append, 1, 1, 0, arguments}, x(to), digit(last) {}

  unsigned *x, digit;
  void* arguments[2] = {&x, &digit};
};

void test_dependencies_and_updates(cudaStream_t stream) {
  const DeviceArray<unsigned> x(1);
  const Append one(x, 1), two(x, 2), nine(x, 9);
  cudaGraph_t graph, clone;
  cudaGraphNode_t first, second;
  SUCCEEDS(cudaGraphCreate(&graph, 0));
  SUCCEEDS(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &two));
  SUCCEEDS(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &one));
  SUCCEEDS(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
  SUCCEEDS(cudaGraphClone(&clone, graph));
  cudaGraphExec_t executable;
  SUCCEEDS(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 3; ++i) SUCCEEDS(cudaGraphLaunch(executable, stream));
  SUCCEEDS(cudaGraphExecKernelNodeSetParams(executable, second, &nine));
  SUCCEEDS(cudaGraphLaunch(executable, stream));
  EXPECT(x.read()[0] == 12121219);

  SUCCEEDS(cudaMemset(x, 0, sizeof(unsigned)));
  cudaGraphExecUpdateResultInfo outcome;
  SUCCEEDS(cudaGraphExecUpdate(executable, clone, &outcome));
  SUCCEEDS(cudaGraphLaunch(executable, stream));
  EXPECT(x.read()[0] == 12);

  cudaGraph_t unordered;
  cudaGraphNode_t node;
  SUCCEEDS(cudaGraphCreate(&unordered, 0));
  for (const Append* each : {&two, &one}) SUCCEEDS(cudaGraphAddKernelNode(&node, unordered, nullptr, 0, each));
  EXPECT(cudaGraphExecUpdate(executable, unordered, &outcome) == cudaErrorGraphExecUpdateFailure);
  EXPECT(outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
  EXPECT(cudaGraphGetNodes(unordered, nullptr, nullptr) == cudaErrorInvalidValue && cudaGetLastError() != cudaSuccess);

  SUCCEEDS(cudaGraphAddDependencies(graph, &second, &first, nullptr, 1));
  EXPECT(cudaGraphInstantiate(&executable, graph) == cudaErrorInvalidValue && cudaGetLastError() != cudaSuccess);
}

void test_other_nodes(cudaStream_t stream) {
  unsigned* seen;
  SUCCEEDS(cudaMallocHost(&seen, sizeof *seen));
  cudaGraph_t graph;
  cudaGraphNode_t nodes[6];
  SUCCEEDS(cudaGraphCreate(&graph, 0));
  cudaMemAllocNodeParams allocation = {};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location.type = cudaMemLocationTypeDevice;
  allocation.bytesize = sizeof(unsigned);
  SUCCEEDS(cudaGraphAddMemAllocNode(nodes, graph, nullptr, 0, &allocation));
  const cudaMemsetParams fill{allocation.dptr, 0, 1000, 4, 1, 1};
  const Append seven((unsigned*)allocation.dptr, 7);
  const cudaHostNodeParams increment{[](void* value) { ++*(unsigned*)value; }, seen};
  SUCCEEDS(cudaGraphAddMemsetNode(nodes + 1, graph, nodes, 1, &fill));
  SUCCEEDS(cudaGraphAddKernelNode(nodes + 2, graph, nodes + 1, 1, &seven));
  SUCCEEDS(cudaGraphAddMemcpyNode1D(nodes + 3, graph, nodes + 2, 1, seen, allocation.dptr, 4, cudaMemcpyDeviceToHost));
  SUCCEEDS(cudaGraphAddHostNode(nodes + 4, graph, nodes + 3, 1, &increment));
  SUCCEEDS(cudaGraphAddMemFreeNode(nodes + 5, graph, nodes + 4, 1, allocation.dptr));
  size_t count = 0;
  SUCCEEDS(cudaGraphGetNodes(graph, nullptr, &count));
  EXPECT(count == 6);
  cudaGraphExec_t executable;
  SUCCEEDS(cudaGraphInstantiate(&executable, graph));
  SUCCEEDS(cudaGraphDestroy(graph));
  for (int i = 0; i < 3; ++i) SUCCEEDS(cudaGraphLaunch(executable, stream));
  SUCCEEDS(cudaStreamSynchronize(stream));
  EXPECT(*seen == 10008);
  SUCCEEDS(cudaGraphExecDestroy(executable));
}

void test_memory_that_outlives_its_graph(cudaStream_t stream) {
  unsigned *x, found = 0;
  cudaMemPool_t pool;
  SUCCEEDS(cudaDeviceGetDefaultMemPool(&pool, 0));
  cudaGraph_t graph;
  SUCCEEDS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SUCCEEDS(cudaMallocFromPoolAsync(&x, sizeof *x, pool, stream));
  SUCCEEDS(cudaMemsetAsync(x, 0, sizeof *x, stream));
  const cudaLaunchConfig_t configuration{1, 1, 0, stream};
  SUCCEEDS(cudaLaunchKernelEx(&configuration, append, x, 4));
  SUCCEEDS(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable;
  SUCCEEDS(cudaGraphInstantiate(&executable, graph));
  SUCCEEDS(cudaGraphLaunch(executable, stream));
  SUCCEEDS(cudaFreeAsync(x, stream));
  SUCCEEDS(cudaGraphLaunch(executable, stream));
  SUCCEEDS(cudaGraphExecDestroy(executable));
  SUCCEEDS(cudaGraphDestroy(graph));
  SUCCEEDS(cudaMemcpy(&found, x, sizeof found, cudaMemcpyDeviceToHost));
  EXPECT(found == 4);
  SUCCEEDS(cudaFree(x));
}

int main() {
  cudaStream_t stream;
  SUCCEEDS(cudaStreamCreate(&stream));
  test_dependencies_and_updates(stream);
  test_other_nodes(stream);
  test_memory_that_outlives_its_graph(stream);
}
