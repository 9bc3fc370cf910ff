// The parts of an ONNX file that we read, as they stand in it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace l1face::nn::onnx {

/// Numbers of any type. Integers are shapes and axes, which a float holds exactly.
struct Tensor {
  std::string name;
  std::vector<int64_t> dims;
  std::vector<float> values;
  bool is_int8 = false;
  bool readable = true;  ///< False for other element types and for data kept in another file.
};

struct Attribute {
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::string text;
  Tensor tensor;
};

struct Node {
  std::string op;  ///< Behind its domain, if that is not the standard one.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;

  int64_t integer(const std::string& name, int64_t otherwise) const;
  float number(const std::string& name, float otherwise) const;
  std::string text(const std::string& name, const std::string& otherwise) const;
  std::vector<int64_t> integers(const std::string& name, const std::vector<int64_t>& otherwise) const;
};

struct Port {
  std::string name;
  std::vector<int64_t> dims;  ///< 0 where the file leaves one open.
};

struct Model {
  std::vector<Node> nodes;
  std::vector<Tensor> initializers;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

/// How often each tensor is an input of a node.
class Reads {
 public:
  explicit Reads(const std::vector<Node>& nodes = {});

  bool contains(const std::string& name) const { return counts_.contains(name); }
  /// A copy of the constant for one of its readers. The only reader gets the constant itself, which is then unreadable.
  Tensor take(const std::string& name, Tensor& constant) const;

 private:
  std::map<std::string, size_t> counts_;
};

/// Throws Errc::bad_format unless `bytes` is a whole ONNX model.
Model parse(std::string_view bytes);

}  // namespace l1face::nn::onnx
