package explore

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
)

var screenshot = flag.String("screenshot", "", "write the README's picture to this file")

var onAMD64 = ksc.Options{Target: ksc.Target{Arch: asm.AMD64}}

const program = `extern sin(x);
def square(x)
  x * x;
def waves(n)
  var sum in {
    for i = 0, i < n in
      sum = sum +
        square(sin(i));
    sum
  };
`

func TestThePage(t *testing.T) {
	b := startBrowser(t)
	run := func(name string, test func(*testing.T, *browser)) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			test(t, b)
		})
	}
	run("lines light up", linesLightUp)
	run("passes show their changes", passesShowTheirChanges)
	run("pictures", pictures)
	run("keyboard and themes", keyboardAndThemes)
	run("text stays text", textStaysText)
	run("large", aLargeModuleHasFewElements)
	if *screenshot != "" {
		run("screenshot", takeScreenshot)
	}
}

func linesLightUp(t *testing.T, b *browser) {
	b.open(written(t, onAMD64, ksc.Text("a.ks", program)))
	b.click("#source .row", "sum = sum +")
	assert.Contains(t, strings.Join(b.texts("#stages .lit"), "\n"), "arith.addf")
	assert.NotContains(t, strings.Join(b.texts("#stages .lit"), "\n"), "arith.cmpf")
	assert.Contains(t, strings.Join(b.texts("#machine .lit"), "\n"), "addsd")
	assert.NotContains(t, strings.Join(b.texts("#machine .lit"), "\n"), "mulsd")

	b.click("#machine .row", "mulsd")
	assert.Equal(t, []string{"x * x;"}, b.texts("#source .exact"))
	assert.Equal(t, []string{"*"}, b.texts("#source mark"))
	assert.Equal(t, []string{"square(sin(i));"}, b.texts("#source .inlined"))
	assert.Contains(t, b.texts("#status")[0], "Line 3, inlined at line 8")
	b.press("a")
	assert.Regexp(t, `^%\d+ = arith.mulf .*\n%\d+ = llvm.fmul .*$`, strings.Join(b.texts("#stages .pane:has(.exact.removed) .exact:is(.added, .removed)")[:2], "\n"))

	b.click("#elsewhere button", "square")
	assert.Equal(t, []string{"square:", "mulsd xmm0, xmm0", "ret"}, b.texts("#machine .row"))
	b.press("Escape")
	assert.Empty(t, b.texts(".row.lit"))
}

func passesShowTheirChanges(t *testing.T, b *browser) {
	b.open(written(t, onAMD64, ksc.Text("a.ks", program)))
	b.click("#passes .row", "inline")
	assert.Equal(t, []string{"IR after inline"}, b.texts("#stages h2 b"))
	assert.Regexp(t, `call @square`, b.texts("#stages .removed")[0])
	assert.Regexp(t, `arith.mulf`, b.texts("#stages .added")[0])
	assert.Regexp(t, `^inline\+2 −2[\d.]+ .s$`, b.texts("#passes [aria-selected=true]")[0])
	b.press("d")
	assert.Empty(t, b.texts("#stages .removed"))

	busy := len(b.texts("#passes .row"))
	b.click("#passes label", "idle")
	assert.Greater(t, len(b.texts("#passes .row")), 2*busy)

	b.press("4")
	assert.Contains(t, b.texts("#times td:first-child"), "canonicalize")
	b.click("#remarks .row", "vectorised")
	assert.Contains(t, b.texts("#source .exact")[0], "for i = 0")
}

func pictures(t *testing.T, b *browser) {
	b.open(written(t, onAMD64, ksc.Text("a.ks", program)))
	b.press("2")
	assert.Len(t, b.texts(".edge.back"), 1)
	b.click("#canvas .line", "addsd")
	assert.Len(t, b.texts("#source .exact"), 1)
	b.click("#passes .row", "convert-to-llvm")
	assert.Contains(t, strings.Join(b.texts("#canvas .line"), "\n"), "llvm.cond_br")
	assert.Len(t, b.texts(".edge.back"), 1)

	b.press("3")
	assert.Contains(t, b.texts(".lanes span"), "xmm0")
	assert.NotEmpty(t, b.texts(".range.in-slot"), "no vector register outlasts the call of sin")
	assert.NotEmpty(t, b.texts("#registers .note.spill"))
	b.click(".range.in-slot", "")
	assert.Greater(t, len(b.texts(".range.exact")), 1, "the value has been in a register too")

	b.open(written(t, onAMD64, example(t, "mandelbrot.ks")))
	b.press("2")
	const overlaps = `{ const boxes = [...document.querySelectorAll('.node')].map(e => e.getBoundingClientRect());
		[boxes.length, boxes.filter(a => boxes.some(b => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length] }`
	counts := evaluate[[2]int](b, overlaps)
	assert.Greater(t, counts[0], 10)
	assert.Zero(t, counts[1])
}

func keyboardAndThemes(t *testing.T, b *browser) {
	b.open(written(t, ksc.Options{}, ksc.Text("a.ks", program)))
	b.press("Home", "ArrowDown", "ArrowDown")
	assert.Equal(t, "square:", b.texts("#machine .row")[0])
	b.press("Tab", "End", "ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp", "Home", "]")
	assert.Equal(t, []string{"IR after mem2reg"}, b.texts("#stages h2 b"))
	assert.Equal(t, []string{"def square(x)"}, b.texts("#source .exact"))
	b.press("/", "w", "a", "Enter")
	assert.Equal(t, "waves:", b.texts("#machine .row")[0])

	first := b.texts("#machine .row")
	evaluate[bool](b, `document.querySelector('#target').focus(), true`)
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "ArrowDown", "windowsVirtualKeyCode": 40}`)
	b.settle()
	assert.Equal(t, "waves:", b.texts("#machine .row")[0])
	assert.NotEqual(t, first, b.texts("#machine .row"))

	paper := func() string { return evaluate[string](b, `getComputedStyle(document.body).backgroundColor`) }
	b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": "dark"}]}`)
	assert.Equal(t, "rgb(20, 23, 28)", paper())
	b.press("Tab", "t")
	assert.Equal(t, "rgb(255, 255, 255)", paper())
	b.call("Emulation.setEmulatedMedia", `{"features": []}`)
}

func textStaysText(t *testing.T, b *browser) {
	const markup = `</script><img src=x onerror=alert(1)><!-- <script> &amp; // SCRIPT /* STYLE */ <!-- DATA --> $& é`
	text := fmt.Sprintf("// %s\r\nfunc.func @%q(%%x: i1) {\r\n  cf.assert %%x, %[2]q\r\n  return\r\n}", markup, markup)
	b.open(written(t, onAMD64, ksc.Text(markup+".mlir", text)))
	assert.Equal(t, "// "+markup, b.texts("#source .row")[0])
	assert.Equal(t, markup, b.texts("#functions .name")[0])
	assert.Equal(t, markup+":", b.texts("#machine .row")[0])
	assert.Equal(t, markup+".mlir · ksc explore", evaluate[string](b, "document.title"))
	b.press("End", "ArrowUp", "ArrowUp", "2", "3", "4")
	assert.Zero(t, evaluate[int](b, "document.images.length"))

	b.open(written(t, onAMD64, ksc.Text("empty.mlir", "")))
	b.press("ArrowDown", "]", "a", "2", "3", "4", "Escape")
	assert.Equal(t, []string{"The program has no functions."}, b.texts("#failure"))
}

func manyFunctions(count int) ksc.Input {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "def f%d(x y)\n  if x < y then x * %[1]d + y\n  else f%[1]d(x - 1, y) * 3;\n", i)
	}
	return ksc.Text("many.ks", text.String())
}

func aLargeModuleHasFewElements(t *testing.T, b *browser) {
	count := testenv.Size(500, 2000)
	html := written(t, onAMD64, manyFunctions(count))
	require.Contains(t, html, `<script type="application/gzip" id="f0-0">`)
	b.open(html)
	b.press("End")
	assert.Equal(t, fmt.Sprintf("f%d:", count-1), b.texts("#machine .row")[0])
	assert.Less(t, evaluate[int](b, `document.querySelectorAll('main .row').length`), 500)
}

func takeScreenshot(t *testing.T, b *browser) {
	b.open(written(t, ksc.Options{}, example(t, "mandelbrot.ks")))
	b.click("#source .row", "zi = 2")
	b.click("#functions .row", "escape")
	b.click("#passes .row", "mem2reg")
	require.NoError(t, os.WriteFile(*screenshot, b.call("Page.captureScreenshot", "{}").Data, 0o666))
}
