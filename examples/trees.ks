# Builds and drops a great many binary trees, while one stays. Each is freed as soon as nothing refers to it.
#
#   ksc run examples/trees.ks -- [DEPTH]

struct Tree { left: *Tree, right: *Tree };

def grow(depth: int): *Tree if depth == 0 then &Tree{} else &Tree{grow(depth - 1), grow(depth - 1)};

def (t: *Tree) nodes(): int if t.left == nil then 1 else 1 + t.left.nodes() + t.right.nodes();

def run(): void {
  var deepest = int(argument(0, "14"));
  if deepest < 0 then throw "a depth cannot be negative";
  var lasting = grow(deepest);
  for depth: int = 4, depth <= deepest, 4 in {
    var trees: int = 1 << (deepest - depth + 4), nodes: int = 0;
    for _ in 0..trees { nodes += grow(depth).nodes() };
    println(trees, "trees of depth", depth, "had", nodes, "nodes")
  };
  println("the tree that stayed has", lasting.nodes(), "nodes")
};

run();
