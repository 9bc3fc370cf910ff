#include "render/window/cuda_converter.h"

#include <epoxy/gl.h>  // Before CUDA's header, which would bring in the system's gl.h.

#include <cuda_gl_interop.h>
#include <l1face/error.h>

#include "render/window/cuda_kernel.h"
#include "render/window/samples.h"

namespace l1face::render {
namespace {

void check(cudaError_t status, const char* step) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  throw Error(Errc::unsupported, std::string(step) + ": " + cudaGetErrorString(status));
}

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};
template <class T, auto release>
using Owned = std::unique_ptr<T, Release<release>>;

/// CUDA's turn with a shared texture. OpenGL's work before it and after it is ordered around the stream's.
class Mapping {
 public:
  Mapping(cudaGraphicsResource_t texture, cudaStream_t stream) : texture_(texture), stream_(stream) {
    check(cudaGraphicsMapResources(1, &texture_, stream_), "mapping the texture");
  }
  ~Mapping() { cudaGraphicsUnmapResources(1, &texture_, stream_); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  /// The array may move between mappings, so each needs its own surface.
  cudaSurfaceObject_t make_surface() const {
    cudaResourceDesc description{};
    description.resType = cudaResourceTypeArray;
    check(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, texture_, 0, 0), "reaching the texture");
    cudaSurfaceObject_t surface = 0;
    check(cudaCreateSurfaceObject(&surface, &description), "making a surface");
    return surface;
  }

 private:
  cudaGraphicsResource_t texture_;
  cudaStream_t stream_;
};

class CudaConverter final : public Converter {
 public:
  explicit CudaConverter(Texture& target) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    stream_.reset(stream);
    cudaGraphicsResource_t texture = nullptr;
    check(cudaGraphicsGLRegisterImage(&texture, target.id(), GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore),
          "sharing a texture with OpenGL");
    texture_.reset(texture);
  }

  ~CudaConverter() override { finish(); }

  void convert(const ImageView& image) override {
    check(finish(), "converting a frame");  // The last one, which is long done, and whose buffers are needed.
    const Samples picture = samples_of(image);
    const size_t bytes = packed_size(picture);
    reserve(bytes);
    const Samples on_device =
        pack_planes(picture, static_cast<uint8_t*>(pinned_.get()), static_cast<uint8_t*>(device_.get()));
    check(cudaMemcpyAsync(device_.get(), pinned_.get(), bytes, cudaMemcpyHostToDevice, stream_.get()), "uploading");
    const Mapping mapping(texture_.get(), stream_.get());
    surface_ = mapping.make_surface();
    check(launch_conversion(on_device, surface_, stream_.get()), "starting the kernel");
  }

  /// Waits for what is queued, and returns how it went.
  cudaError_t finish() {
    const cudaError_t status = cudaStreamSynchronize(stream_.get());
    if (surface_ != 0) cudaDestroySurfaceObject(surface_);
    surface_ = 0;
    return status;
  }

 private:
  void reserve(size_t bytes) {
    if (bytes <= capacity_) return;
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocWriteCombined), "pinning memory");
    pinned_.reset(memory);
    check(cudaMalloc(&memory, bytes), "allocating on the GPU");
    device_.reset(memory);
    capacity_ = bytes;
  }

  Owned<CUstream_st, cudaStreamDestroy> stream_;
  Owned<cudaGraphicsResource, cudaGraphicsUnregisterResource> texture_;
  Owned<void, cudaFreeHost> pinned_;
  Owned<void, cudaFree> device_;
  size_t capacity_ = 0;
  cudaSurfaceObject_t surface_ = 0;
};

int device_of_the_context() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) throw Error(Errc::unsupported, "no NVIDIA driver");
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for a GPU");
  unsigned found = 0;
  int device = 0;
  if (cudaGLGetDevices(&found, &device, 1, cudaGLDeviceListAll) != cudaSuccess || found == 0) {
    cudaGetLastError();
    throw Error(Errc::unsupported, "the window is not on an NVIDIA GPU");
  }
  return device;
}

}  // namespace

std::string probe_cuda() {
  const int device = device_of_the_context();
  check(cudaSetDevice(device), "choosing the GPU");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "asking the GPU's name");
  const Image picture(PixelFormat::i420, 16, 16);
  Texture texture(picture.width(), picture.height());
  CudaConverter converter(texture);
  converter.convert(picture.view());
  check(converter.finish(), "running the kernel");
  return properties.name;
}

std::unique_ptr<Converter> make_cuda_converter(Texture& target) { return std::make_unique<CudaConverter>(target); }

}  // namespace l1face::render
