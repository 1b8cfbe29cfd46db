package kaleidoscope

import "github.com/ksc/ksc/ir"

func parseType(_ *ir.Parser, mnemonic string) ir.Type {
	if mnemonic == "var" {
		return VarType{}
	}
	return nil
}
