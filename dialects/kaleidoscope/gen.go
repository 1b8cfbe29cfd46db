//go:build ignore

package main

import (
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(kaleidoscope.Dialect) }
