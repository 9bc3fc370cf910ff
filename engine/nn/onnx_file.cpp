#include "engine/nn/onnx_file.h"

#include <l1face/error.h>

#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <utility>

#include "engine/core/huge_pages.h"
#include "engine/nn/graph.h"

namespace l1face::nn::onnx {
namespace {

using Message = protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

// A field's number in onnx.proto, with its wire type. A field of an unexpected type matches no case, and is skipped.
constexpr uint32_t bytes_field(uint32_t number) { return protozero::tag_and_type(number, Wire::length_delimited); }
constexpr uint32_t integer_field(uint32_t number) { return protozero::tag_and_type(number, Wire::varint); }
constexpr uint32_t float_field(uint32_t number) { return protozero::tag_and_type(number, Wire::fixed32); }

constexpr size_t kMostTensorAxes = 32;

enum ElementType { kFloat = 1, kUint8 = 2, kInt8 = 3, kInt32 = 6, kInt64 = 7, kDouble = 11 };

Error malformed() { return {Errc::bad_format, "not an ONNX model, or one that is damaged or cut short"}; }

/// Repeated numbers come packed or one to a field.
template <class T>
void read_integers(Message& message, std::vector<T>& values) {
  if (message.wire_type() == Wire::varint) return values.push_back(static_cast<T>(message.get_int64()));
  for (const int64_t value : message.get_packed_int64()) values.push_back(static_cast<T>(value));
}

template <class Stored>
void append_raw(protozero::data_view raw, std::vector<float>& values) {
  if (raw.size() % sizeof(Stored) != 0) throw malformed();
  const size_t before = values.size();
  const size_t count = raw.size() / sizeof(Stored);
  resize_in_huge_pages(values, before + count);
  for (size_t i = 0; i < count; ++i) {
    Stored value{};
    std::memcpy(&value, raw.data() + i * sizeof value, sizeof value);
    values[before + i] = static_cast<float>(value);
  }
}

void read_floats(Message& message, std::vector<float>& values) {
  if (message.wire_type() == Wire::fixed32) return values.push_back(message.get_float());
  append_raw<float>(message.get_view(), values);
}

void check_count(const Tensor& tensor) {
  if (tensor.dims.size() > kMostTensorAxes) throw malformed();
  uint64_t count = 1;
  for (const int64_t dim : tensor.dims) {
    count *= dim;
    if (static_cast<uint64_t>(dim) > kMaxTensorValues || count > kMaxTensorValues) throw malformed();
  }
  if (count != tensor.values.size()) throw malformed();
}

Tensor read_tensor(Message message) {
  Tensor tensor;
  int type = 0;
  protozero::data_view raw;
  while (message.next()) {
    switch (message.tag_and_type()) {  // clang-format off
      case integer_field(1): case bytes_field(1): read_integers(message, tensor.dims); break;
      case integer_field(2): type = message.get_int32(); break;
      case float_field(4): case bytes_field(4): read_floats(message, tensor.values); break;
      case integer_field(5): case bytes_field(5):
      case integer_field(7): case bytes_field(7): read_integers(message, tensor.values); break;
      case bytes_field(8): tensor.name = message.get_string(); break;
      case bytes_field(9): raw = message.get_view(); break;
      case bytes_field(10): append_raw<double>(message.get_view(), tensor.values); break;
      case integer_field(14): tensor.readable = message.get_int32() == 0; break;
      default: message.skip();
    }  // clang-format on
  }
  switch (type) {  // clang-format off
    case kFloat: append_raw<float>(raw, tensor.values); break;
    case kUint8: append_raw<uint8_t>(raw, tensor.values); break;
    case kInt8: append_raw<int8_t>(raw, tensor.values); tensor.is_int8 = true; break;
    case kInt32: append_raw<int32_t>(raw, tensor.values); break;
    case kInt64: append_raw<int64_t>(raw, tensor.values); break;
    case kDouble: append_raw<double>(raw, tensor.values); break;
    default: tensor.readable = false;
  }  // clang-format on
  if (tensor.readable) check_count(tensor);
  if (!tensor.readable) return {.name = tensor.name, .readable = false};
  return tensor;
}

std::pair<std::string, Attribute> read_attribute(Message message) {
  std::string name;
  Attribute attribute;
  while (message.next()) {
    switch (message.tag_and_type()) {  // clang-format off
      case bytes_field(1): name = message.get_string(); break;
      case float_field(2): case float_field(7): case bytes_field(7): read_floats(message, attribute.floats); break;
      case integer_field(3): case integer_field(8): case bytes_field(8): read_integers(message, attribute.ints); break;
      case bytes_field(4): attribute.text = message.get_string(); break;
      case bytes_field(5): attribute.tensor = read_tensor(message.get_message()); break;
      default: message.skip();
    }  // clang-format on
  }
  return {std::move(name), std::move(attribute)};
}

Node read_node(Message message) {
  Node node;
  std::string domain;
  while (message.next()) {
    switch (message.tag_and_type()) {  // clang-format off
      case bytes_field(1): node.inputs.push_back(message.get_string()); break;
      case bytes_field(2): node.outputs.push_back(message.get_string()); break;
      case bytes_field(4): node.op = message.get_string(); break;
      case bytes_field(5): node.attributes.insert(read_attribute(message.get_message())); break;
      case bytes_field(7): domain = message.get_string(); break;
      default: message.skip();
    }  // clang-format on
  }
  if (node.outputs.empty()) throw malformed();
  if (!domain.empty() && domain != "ai.onnx") node.op = domain + "." + node.op;
  return node;
}

/// The first message in field `number`, or an empty one.
Message child(Message message, uint32_t number) {
  return message.next(number, Wire::length_delimited) ? message.get_message() : Message();
}

Port read_port(Message message) {
  Port port;
  Message shape = child(child(child(message, 2), 1), 2);  // type.tensor_type.shape
  while (shape.next(1, Wire::length_delimited)) {
    Message dim = shape.get_message();
    port.dims.push_back(dim.next(1, Wire::varint) ? dim.get_int64() : 0);
  }
  if (message.next(1, Wire::length_delimited)) port.name = message.get_string();
  return port;
}

Model read_graph(Message message) {
  Model model;
  while (message.next()) {
    switch (message.tag_and_type()) {  // clang-format off
      case bytes_field(1): model.nodes.push_back(read_node(message.get_message())); break;
      case bytes_field(5): model.initializers.push_back(read_tensor(message.get_message())); break;
      case bytes_field(11): model.inputs.push_back(read_port(message.get_message())); break;
      case bytes_field(12): model.outputs.push_back(read_port(message.get_message())); break;
      default: message.skip();
    }  // clang-format on
  }
  return model;
}

}  // namespace

std::vector<int64_t> Node::integers(const std::string& name, const std::vector<int64_t>& otherwise) const {
  const auto found = attributes.find(name);
  return found == attributes.end() || found->second.ints.empty() ? otherwise : found->second.ints;
}

int64_t Node::integer(const std::string& name, int64_t otherwise) const { return integers(name, {otherwise})[0]; }

float Node::number(const std::string& name, float otherwise) const {
  const auto found = attributes.find(name);
  return found == attributes.end() || found->second.floats.empty() ? otherwise : found->second.floats[0];
}

std::string Node::text(const std::string& name, const std::string& otherwise) const {
  const auto found = attributes.find(name);
  return found == attributes.end() ? otherwise : found->second.text;
}

Reads::Reads(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    for (const std::string& name : node.inputs) ++counts_[name];
  }
}

Tensor Reads::take(const std::string& name, Tensor& constant) const {
  const auto found = counts_.find(name);
  if (found == counts_.end() || found->second > 1) return constant;
  return std::exchange(constant, {.name = name, .readable = false});
}

Model parse(std::string_view bytes) try {
  Model model = read_graph(child(Message(bytes.data(), bytes.size()), 7));
  if (model.nodes.empty() || model.inputs.empty() || model.outputs.empty()) throw malformed();
  return model;
} catch (const protozero::exception&) {
  throw malformed();
}

}  // namespace l1face::nn::onnx
