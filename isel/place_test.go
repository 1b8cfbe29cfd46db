package isel_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const rearranged = `int printf(const char *, ...);
	long count_leaves(long), interpret(const char *, long), search(long *, long, long), odd[] = {1, 3, 5, 7, 9};
	int main(void) {
		long leaf = count_leaves(0), tree = count_leaves(2);
		printf("%ld %ld %ld %ld", leaf, tree, count_leaves(10), interpret("\0\1\2\1\0\3", 3));
		for (int key = 0; key <= 10; key++) printf(" %ld", search(odd, 5, key)); }`

func TestRearrangedBlocks(t *testing.T) {
	each(t, []machine{v2, aapcs}, func(t *testing.T, m machine) {
		object := m.compile(t, testdata(t, "placement.mlir"))
		m.checkListing(t, "placement", object)
		require.Equal(t, "1 2 512 10368 5 0 5 1 5 2 5 3 5 4 5", m.run(t, m.link(t, m.gcc(), object, rearranged)))
		m.follow(t, object, rearranged, "count_leaves", "count_leaves")
	})
}
