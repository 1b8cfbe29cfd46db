package twins

import (
	"fmt"
	"io"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) nodes() int {
	if t.left == nil {
		return 1
	}
	return 1 + t.left.nodes() + t.right.nodes()
}

func trees(args []string, _ io.Reader, out io.Writer) error {
	deepest := intArgument(args, 0, 14)
	lasting := grow(deepest)
	for depth := 4; depth <= deepest; depth += 4 {
		count, nodes := 1<<(deepest-depth+4), 0
		for range count {
			nodes += grow(depth).nodes()
		}
		fmt.Fprintln(out, count, "trees of depth", depth, "had", nodes, "nodes")
	}
	fmt.Fprintln(out, "the tree that stayed has", lasting.nodes(), "nodes")
	return nil
}
