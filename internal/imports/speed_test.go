package imports_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

// BenchmarkCalls runs the same loop of calls in Kaleidoscope and in C++, as executables that use one library.
func BenchmarkCalls(b *testing.B) {
	const header = `
		struct Point { double x, y; };
		struct Triple { long a, b, c; };
		struct Base { virtual long step(long n); virtual ~Base(); };
		long add(long a, long b);
		Point swapped(Point p);
		Triple turned(Triple t);
		void bump(long *n);
		long each(long n, long (*f)(long));
		Base *made();
	`
	dir := b.TempDir()
	write := func(name, text string) string {
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		return filepath.Join(dir, name)
	}
	shared := library(b, dir, "g++ -O2", write("calls.cpp", header+`
		long add(long a, long b) { if (a < 0) throw a; return a + b; }
		Point swapped(Point p) { return {p.y, p.x}; }
		Triple turned(Triple t) { return {t.b, t.c, t.a}; }
		void bump(long *n) { ++*n; }
		long each(long n, long (*f)(long)) { long sum = 0; for (long i = 0; i < n; i++) sum = f(sum); return sum; }
		long Base::step(long n) { return n + 1; }
		Base::~Base() {}
		Base *made() { return new Base; }
	`))
	for _, c := range []struct{ name, kaleidoscope, cpp string }{
		{"scalars", "var x: int = 0; for i in 0..n { x = add(x, i) }", "long x = 0; for (long i = 0; i < n; i++) x = add(x, i);"},
		{"struct in registers", "var p = Point{1, 2}; for i in 0..n { p = swapped(p) }", "Point p{1, 2}; for (long i = 0; i < n; i++) p = swapped(p);"},
		{"struct in memory", "var t = Triple{1, 2, 3}; for i in 0..n { t = turned(t) }", "Triple t{1, 2, 3}; for (long i = 0; i < n; i++) t = turned(t);"},
		{"pointer to a local", "for i in 0..n { var x = i; bump(&x) }", "for (long i = 0; i < n; i++) { long x = i; bump(&x); }"},
		{"virtual", "var o = made(), x: int = 0; for i in 0..n { x = o.step(x) }", "Base *o = made(); long x = 0; for (long i = 0; i < n; i++) x = o->step(x);"},
		{"callback", "each(n, def(x) x + 1)", "each(n, [](long x) { return x + 1; });"},
	} {
		b.Run(c.name, func(b *testing.B) {
			const calls = "100000000"
			source := ir.NewSource(filepath.Join(dir, "main.ks"), `import "./libcalls.so"; def run(n: int) {`+c.kaleidoscope+";}; run("+calls+")")
			ours, theirs := program{Source: source}.executable(b, ksc.Options{ImportLibrary: options().ImportLibrary}), filepath.Join(dir, "peer")
			testenv.Run(b, "", "g++", "-O2", "-o", theirs, write("peer.cpp", header+"int main() { long n = "+calls+";"+c.cpp+"}"), shared)
			least := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, path := range []string{ours, theirs} {
					start := time.Now()
					require.NoError(b, exec.Command(path).Run())
					least[i] = min(least[i], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(least[0].Seconds()*10, "ksc-ns")
			b.ReportMetric(least[1].Seconds()*10, "c++-ns")
		})
	}
}
