package amd64_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
)

var update = flag.Bool("update", false, "rewrite the expected listings")

// The listings show the quality of the code; other tests show that it is right.
func TestListings(t *testing.T) {
	for name, level := range map[string]isel.Level{"listing.v2.s": amd64.V2, "listing.v3.s": amd64.V3} {
		var listing strings.Builder
		for _, sym := range compile(t, isel.Options{Level: level}, testdata(t, "listing.mlir")).Symbols {
			listing.WriteString(x86.Disassemble(sym))
		}
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join("testdata", name), []byte(listing.String()), 0o600))
		}
		require.Equal(t, testdata(t, name), listing.String())
	}
}
