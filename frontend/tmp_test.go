package frontend_test

import (
	"os"
	"testing"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
)

func BenchmarkTmp(b *testing.B) {
	text, _ := os.ReadFile("/tmp/g_many.ks")
	var arena ir.Arena
	for b.Loop() {
		for _, f := range parse(b, string(text), frontend.Options{Export: true}).Unit().Functions {
			arena.Lend(f.Op.Regions()[0])
			f.Build()
			arena.Reclaim(f.Op.Regions()[0])
		}
	}
}
