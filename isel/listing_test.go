package isel_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/asm/arm64"
)

var update = flag.Bool("update", false, "rewrite the expected listings")

// The listings show the quality of the code; other tests show that it is right.
func TestListings(t *testing.T) {
	each(t, machines, func(t *testing.T, m machine) {
		name, disassemble := "listing."+m.name+".s", amd64.Disassemble
		if m.arch == asm.ARM64 {
			disassemble = arm64.Disassemble
		}
		var listing strings.Builder
		for _, sym := range m.compile(t, testdata(t, "listing.mlir")).Symbols {
			listing.WriteString(disassemble(sym))
		}
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join("testdata", name), []byte(listing.String()), 0o600))
		}
		require.Equal(t, testdata(t, name), listing.String())
	})
}
