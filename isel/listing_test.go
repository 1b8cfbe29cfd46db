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
	"github.com/ksc/ksc/ir"
)

var update = flag.Bool("update", false, "rewrite the expected listings")

// The listings show the quality of the code; other tests show that it is right.
func TestListings(t *testing.T) {
	each(t, machines, func(t *testing.T, m machine) {
		m.checkListing(t, "listing", m.compile(t, testdata(t, "listing.mlir")))
	})
}

func TestVectorListings(t *testing.T) {
	each(t, vectorMachines, func(t *testing.T, m machine) {
		object, err := m.compileModule(m.legalized(t, ir.NewSource("test.mlir", testdata(t, "listing_vector.mlir"))))
		require.NoError(t, err)
		m.checkListing(t, "listing_vector", object)
	})
}

func (m machine) checkListing(t *testing.T, stem string, object *asm.Object) {
	name, disassemble := stem+"."+m.name+".s", amd64.Disassemble
	if m.arch == asm.ARM64 {
		disassemble = arm64.Disassemble
	}
	var listing strings.Builder
	for _, sym := range object.Symbols {
		listing.WriteString(disassemble(sym).String())
	}
	if *update {
		require.NoError(t, os.WriteFile(filepath.Join("testdata", name), []byte(listing.String()), 0o600))
	}
	require.Equal(t, testdata(t, name), listing.String())
}
