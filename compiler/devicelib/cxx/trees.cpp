// The red-black tree under libstdc++'s map and set, after Cormen et al., with each mirrored pair of cases written once.
#include <cstdint>

enum class Colour : std::uint32_t { red, black };

/// `std::_Rb_tree_node_base`. A tree's header is a red node whose parent is the root, and whose children are the least
/// and the greatest node. The root's parent is the header.
struct Node {
  Colour colour;
  Node* parent;
  Node* children[2];
};

namespace {

constexpr int left = 0, right = 1;

bool is_red(const Node* node) { return node != nullptr && node->colour == Colour::red; }
bool is_header(const Node* node) { return is_red(node) && node->parent->parent == node; }
int side_of(const Node* node) { return node->parent->children[right] == node ? right : left; }

Node* outermost(Node* node, int side) {
  while (node->children[side] != nullptr) node = node->children[side];
  return node;
}

/// Returns the next node towards one side, or the header after the last.
Node* neighbour(Node* node, int side) {
  if (node->children[side] != nullptr) return outermost(node->children[side], 1 - side);
  while (!is_header(node->parent) && side_of(node) == side) node = node->parent;
  return node->parent;
}

/// Hangs `other`, which may be null, where `node` hangs.
void take_place(Node* node, Node* other, Node* header) {
  (node->parent == header ? header->parent : node->parent->children[side_of(node)]) = other;
  if (other != nullptr) other->parent = node->parent;
}

void adopt(Node* parent, int side, Node* child) {
  parent->children[side] = child;
  if (child != nullptr) child->parent = parent;
}

/// Moves a node down to one side, under its child of the other side.
void rotate(Node* node, int side, Node* header) {
  Node* const risen = node->children[1 - side];
  take_place(node, risen, header);
  adopt(node, 1 - side, risen->children[side]);
  adopt(risen, side, node);
}

/// Restores the tree when the paths through one side of `parent` have lost a black node.
void make_up_for_black(Node* parent, int side, Node* header) {
  while (parent != header) {
    Node* const sibling = parent->children[1 - side];
    Node *const near = sibling->children[side], *const far = sibling->children[1 - side];
    if (is_red(sibling)) {
      sibling->colour = Colour::black;
      parent->colour = Colour::red;
      rotate(parent, side, header);
    } else if (is_red(far)) {
      sibling->colour = parent->colour;
      parent->colour = far->colour = Colour::black;
      return rotate(parent, side, header);
    } else if (is_red(near)) {
      near->colour = Colour::black;
      sibling->colour = Colour::red;
      rotate(sibling, 1 - side, header);
    } else {
      sibling->colour = Colour::red;
      if (is_red(parent)) {
        parent->colour = Colour::black;
        return;
      }
      side = side_of(parent);
      parent = parent->parent;
    }
  }
}

}  // namespace

Node* increment(Node* node) asm("weft_early__ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base");
Node* increment(Node* node) { return neighbour(node, right); }

Node* increment_constant(Node* node) asm("weft_early__ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base");
Node* increment_constant(Node* node) { return increment(node); }

Node* decrement(Node* node) asm("weft_early__ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base");
Node* decrement(Node* node) { return is_header(node) ? node->children[right] : neighbour(node, left); }

Node* decrement_constant(Node* node) asm("weft_early__ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base");
Node* decrement_constant(Node* node) { return decrement(node); }

void insert(bool on_left, Node* node, Node* parent,
            Node* header) asm("weft_early__ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_");
void insert(bool on_left, Node* node, Node* parent, Node* header) {
  node->colour = Colour::red;
  node->parent = parent;
  node->children[left] = node->children[right] = nullptr;
  if (parent == header) {
    header->parent = header->children[left] = header->children[right] = node;
  } else {
    const int side = on_left ? left : right;
    parent->children[side] = node;
    if (header->children[side] == parent) header->children[side] = node;
  }
  while (node->parent != header && is_red(node->parent)) {
    Node* const grandparent = node->parent->parent;
    const int side = side_of(node->parent);
    grandparent->colour = Colour::red;
    if (Node* uncle = grandparent->children[1 - side]; is_red(uncle)) {
      uncle->colour = node->parent->colour = Colour::black;
      node = grandparent;
      continue;
    }
    if (side_of(node) != side) rotate(node->parent, side, header);
    grandparent->children[side]->colour = Colour::black;
    rotate(grandparent, 1 - side, header);
    break;
  }
  header->parent->colour = Colour::black;
}

Node* erase(Node* node, Node* header) asm("weft_early__ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_");
Node* erase(Node* node, Node* header) {
  for (int end = left; end <= right; ++end)
    if (header->children[end] == node) header->children[end] = neighbour(node, 1 - end);
  // A node with two children gives its place to its successor, whose own place is then the one that goes.
  const bool is_full = node->children[left] != nullptr && node->children[right] != nullptr;
  Node* const removed = is_full ? outermost(node->children[right], left) : node;
  Node* const orphan = removed->children[removed->children[left] != nullptr ? left : right];
  Node* parent = removed->parent;
  const int side = side_of(removed);
  const bool loses_black = !is_red(removed);
  take_place(removed, orphan, header);
  if (is_full) {
    take_place(node, removed, header);
    for (int each = left; each <= right; ++each) adopt(removed, each, node->children[each]);
    removed->colour = node->colour;
    if (parent == node) parent = removed;
  }
  if (orphan != nullptr) {
    orphan->colour = Colour::black;  // An only child is red.
  } else if (loses_black) {
    make_up_for_black(parent, side, header);
  }
  return node;
}
