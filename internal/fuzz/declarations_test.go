package fuzz_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

func TestPassesCreateWhatTheyDeclare(t *testing.T) {
	for _, text := range texts(t, "../..", words("*/testdata/*.mlir */*/testdata/*.mlir"), ".mlir") {
		module, err := read(ir.NewSource("sample.mlir", text))
		if err != nil {
			continue
		}
		for _, pass := range catalog {
			if len(pass.Creates) == 0 {
				assert.NotRegexp(t, lowers, pass.Name, "it declares nothing")
				continue
			}
			// A pass may refuse a sample, or leave it invalid by running out of turn.
			if err := passes.NewManager(checked, passes.Throughout{pass}).Run(&passes.Unit{Module: module.Clone()}); err != nil {
				assert.NotContains(t, err.Error(), "does not declare")
			}
		}
	}
}
