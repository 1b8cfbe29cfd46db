package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/objfile"
)

func TestFreeListNeitherOverlapsNorLeaks(t *testing.T) {
	whole := span{0, 4096}
	list := freeList{spans: []span{whole}}
	random := rand.New(rand.NewPCG(1, 2))
	var taken []span
	for range 20_000 {
		want := objfile.Extent{Size: 1 + random.Uint64N(200), Align: 1 << random.IntN(7)}
		s, ok := list.take(want)
		if ok {
			require.Equal(t, want.Size, s.size())
			require.Zero(t, s.start%want.Align)
			require.False(t, slices.ContainsFunc(taken, func(other span) bool { return s.start < other.end && other.start < s.end }))
			taken = append(taken, s)
		}
		if !ok || random.IntN(3) == 0 {
			i := random.IntN(len(taken))
			list.give(taken[i])
			taken = slices.Delete(taken, i, i+1)
		}
	}
	for _, s := range taken {
		list.give(s)
	}
	require.Equal(t, []span{whole}, list.spans)
}
