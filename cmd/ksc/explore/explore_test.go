package explore

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

func example(t *testing.T, name string) *ir.Source {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "examples", name))
	require.NoError(t, err)
	return ksc.Text(name, string(text))
}

func written(t testing.TB, options ksc.Options, inputs ...ksc.Input) string {
	var html strings.Builder
	require.NoError(t, Write(&html, options, inputs...))
	return html.String()
}

// read decodes a page, as its scripts do.
func read(t *testing.T, html string) (index *page, details map[string]*functionDetail) {
	index, details = &page{}, map[string]*functionDetail{}
	for _, match := range regexp.MustCompile(`<script type="application/(\w+)" id="(.*?)">(.*)</script>`).FindAllStringSubmatch(html, -1) {
		var r io.Reader = strings.NewReader(match[3])
		if match[1] == "gzip" {
			unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, r))
			require.NoError(t, err)
			r = unpacked
		}
		if id := match[2]; id == "index" {
			require.NoError(t, json.NewDecoder(r).Decode(index))
		} else {
			details[id] = &functionDetail{}
			require.NoError(t, json.NewDecoder(r).Decode(details[id]))
		}
	}
	return index, details
}

func TestTheMachineCodeIsTheCompilersOwn(t *testing.T) {
	for _, name := range []string{"mandelbrot.ks", "layer.mlir", "trees.ks"} {
		options := ksc.Options{Unoptimized: name == "trees.ks"}
		index, details := read(t, written(t, options, example(t, name)))
		require.Len(t, index.Targets, 2)
		for i, target := range index.Targets {
			var listing bytes.Buffer
			var err error
			options.Target, err = ksc.ParseTarget(target.Name)
			require.NoError(t, err)
			require.NoError(t, ksc.Emit(&listing, ksc.Assembly, options, example(t, name)))
			var shown []string
			for j := range target.Functions {
				code := details[fmt.Sprintf("f%d-%d", i, j)].Code
				shown = append(shown, strings.Fields(strings.Join(code.Text, " "))...)
				checkPictures(t, code)
			}
			assert.Equal(t, slices.Sorted(strings.FieldsSeq(listing.String())), slices.Sorted(slices.Values(shown)), name)
		}
	}
}

// checkPictures holds the blocks and the ranges against the text of the instructions.
func checkPictures(t *testing.T, code machineCode) {
	for i, r := range code.Ranges {
		if i > 0 && code.Ranges[i-1].Lane == r.Lane {
			require.LessOrEqual(t, code.Ranges[i-1].To, r.From, "%s: ranges overlap", code.Text[0])
		}
		if row := r.From / 2; r.From%2 == 1 && code.Note[row] == "spill" {
			require.Regexp(t, `^\[-?[\dxa-f]+\]$`, code.Lanes[r.Lane], code.Text[row])
		}
	}
	jump := regexp.MustCompile(`^ +(?:j|b|cb|tb).* (\.L\d+)$`)
	for _, b := range code.Blocks {
		var labels []string
		for _, next := range b.Succs {
			labels = append(labels, code.Text[code.Blocks[next].Start])
		}
		if b.End == b.Start {
			continue
		}
		last := code.Text[b.End-1]
		if match := jump.FindStringSubmatch(last); match != nil {
			require.Contains(t, append(labels, code.Text[b.Start:b.End]...), match[1]+":", code.Text[0])
		} else if strings.TrimSpace(last) == "ret" {
			require.LessOrEqual(t, len(b.Succs), 1, code.Text[0])
		}
	}
}

func TestADigestChangesWheneverTheTextDoes(t *testing.T) {
	for _, name := range []string{"newton.ks", "layer.mlir", "nbody.ks"} {
		changes, seed := 0, newRecorder(true).seed
		look := func(op *ir.Op) (string, uint64) {
			var text strings.Builder
			lines, err := ir.AppendLines(nil, op)
			require.NoError(t, err)
			for _, l := range lines {
				text.WriteString(l.Text)
			}
			d := digest{seed: seed}
			d.op(op)
			return text.String(), d.sum
		}
		watch := func(pass *passes.Pass, op *ir.Op) func() {
			before, sumBefore := look(op)
			return func() {
				if after, sumAfter := look(op); after != before {
					changes++
					assert.NotEqual(t, sumBefore, sumAfter, pass.Name)
				}
			}
		}
		require.NoError(t, ksc.Emit(io.Discard, ksc.Assembly, ksc.Options{Passes: passes.Options{Watch: watch, Workers: 1}}, example(t, name)))
		assert.Greater(t, changes, 10)
	}
}

func TestMLIRPointsIntoItsOwnText(t *testing.T) {
	const text = "\uFEFFfunc.func @f(%x: i32) -> i32 {\r\n  %y = arith.muli %x, %x : i32 loc(\"model.py\":70:1)\r\n  return %y : i32\r\n} loc(#a)\r\n#a = loc(unknown)"
	index, details := read(t, written(t, ksc.Options{Target: ksc.Target{Arch: asm.ARM64}}, ksc.Text("a.mlir", text)))
	require.Len(t, index.Targets, 1)
	d := details["f0-0"]
	assert.Equal(t, "  mul w0, w0, w0", d.Code.Text[1])
	assert.Equal(t, []frame{{0, 2, 8}}, d.Places[d.Code.Place[1]])
}

func TestWhatCannotBeExploredIsRefused(t *testing.T) {
	assert.ErrorContains(t, Write(io.Discard, ksc.Options{}, ksc.Text("a.ks", "def f(x)\n  y")), "a.ks:2:3: error:")
	assert.ErrorContains(t, Write(io.Discard, ksc.Options{}, ksc.Text("a.ks", strings.Repeat("\n", maxLines+1))), "a.ks:500001:1: error: a file to explore is limited")
	assert.ErrorContains(t, Write(io.Discard, ksc.Options{}, nil), "nil")
}
