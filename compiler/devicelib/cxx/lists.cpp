// The ring under libstdc++'s list.

/// `std::__detail::_List_node_base`.
struct Link {
  Link *next, *previous;
};

namespace {

void join(Link* first, Link* second) {
  first->next = second;
  second->previous = first;
}

}  // namespace

void hook(Link* link, Link* position) asm("weft_early__ZNSt8__detail15_List_node_base7_M_hookEPS0_");
void hook(Link* link, Link* position) {
  join(position->previous, link);
  join(link, position);
}

void unhook(Link* link) asm("weft_early__ZNSt8__detail15_List_node_base9_M_unhookEv");
void unhook(Link* link) { join(link->previous, link->next); }

/// Moves the links from `begin` up to `end`, which must be at least one, in front of `position`.
void transfer(Link* position, Link* begin,
              Link* end) asm("weft_early__ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_");
void transfer(Link* position, Link* begin, Link* end) {
  if (position == end) return;
  Link* const last = end->previous;
  join(begin->previous, end);
  join(position->previous, begin);
  join(last, position);
}

void reverse(Link* head) asm("weft_early__ZNSt8__detail15_List_node_base10_M_reverseEv");
void reverse(Link* head) {
  Link* link = head;
  do {
    Link* const next = link->next;
    link->next = link->previous;
    link = link->previous = next;
  } while (link != head);
}

void swap(Link* a, Link* b) asm("weft_early__ZNSt8__detail15_List_node_base4swapERS0_S1_");
void swap(Link* a, Link* b) {
  const auto give = [](Link* head, Link* first, Link* last, bool is_empty) {
    join(head, is_empty ? head : first);
    if (!is_empty) join(last, head);
  };
  Link *const first = a->next, *const last = a->previous;
  give(a, b->next, b->previous, b->next == b);
  give(b, first, last, first == a);
}
