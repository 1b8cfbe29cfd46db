package imports_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/jit"
)

func imported(t *testing.T, compiler, source string) *jit.Library {
	l, err := jit.Import(jit.Options{}, library(t, t.TempDir(), compiler, source))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

func bound[F any](t *testing.T, l *jit.Library, name string) F {
	t.Helper()
	f, err := jit.Bind[F](l, name)
	require.NoError(t, err)
	return f
}

func TestGoCallsC(t *testing.T) {
	type Point struct{ X, Y float64 }
	l := imported(t, "gcc", "testdata/plain.c")
	assert.Equal(t, Point{2, 3}, bound[func(a, b Point) Point](t, l, "middle")(Point{0, 2}, Point{4, 4}))
	assert.InDelta(t, 6.0, bound[func([]float64, int) float64](t, l, "total")([]float64{1, 2, 3}, 3), 0)
	assert.InDelta(t, 5.5, bound[func(string, int, float64, string) float64](t, l, "mixed")("ids", 1, 2.5, "ab"), 0)
	p := Point{1, 1}
	bound[func(*Point, float64)](t, l, "shift")(&p, 2)
	assert.Equal(t, Point{3, 1}, p)

	_, err := jit.Bind[func(float64) Point](l, "middle")
	assert.ErrorContains(t, err, "'middle' takes 2 arguments")
	_, err = jit.Bind[func(float64) float64](l, "extended")
	assert.ErrorContains(t, err, "long double")
	for _, name := range []string{"middle(1); bump", "sqrt", "print"} { // Only the library's own names are bound.
		_, err = jit.Bind[func(float64) float64](l, name)
		assert.Error(t, err, name)
	}
}

func TestGoCallsCPlusPlus(t *testing.T) {
	type Square jit.Object
	type Named jit.Object
	l := imported(t, "g++", "testdata/classes.cpp")
	history := bound[func() string](t, l, "history")
	square := bound[func(float64) Square](t, l, "Square")(3)
	assert.InDelta(t, 18.0, bound[func(Square) float64](t, l, "Square.doubled")(square), 0)
	assert.EqualValues(t, 7, bound[func(Square) int32](t, l, "idOf")(square))
	assert.Empty(t, history())
	require.NoError(t, l.Release(jit.Object(square)))
	assert.Equal(t, "-square-shape", history())

	named := bound[func() Named](t, l, "newNamed")()
	assert.Contains(t, bound[func(Named) string](t, l, "Named.name")(named), "a square")
	bound[func(Named)](t, l, "Named.delete")(named)
	assert.Equal(t, "-square-shape", history())

	err := bound[func(int) error](t, l, "fail")(0)
	assert.ErrorIs(t, err, jit.ErrThrown)
	assert.ErrorContains(t, err, "too far")
}

func TestGoroutinesShareAnObject(t *testing.T) {
	type Square jit.Object
	l := imported(t, "g++", "testdata/classes.cpp")
	history, square := bound[func() string](t, l, "history"), bound[func(float64) Square](t, l, "Square")(3)
	doubled, itself := bound[func(Square) float64](t, l, "Square.doubled"), bound[func(Square) Square](t, l, "Square.itself")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 100_000 {
				if doubled(square); i%16 == 0 {
					assert.NoError(t, l.Release(jit.Object(itself(square))))
				}
			}
		})
	}
	group.Wait()
	assert.ErrorContains(t, bound[func(Square) error](t, l, "Square.delete")(square), "only what a library has made")
	require.Empty(t, history())
	require.NoError(t, l.Release(jit.Object(square)))
	assert.Equal(t, "-square-shape", history())
}
