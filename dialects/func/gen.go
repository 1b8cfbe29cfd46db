//go:build ignore

package main

import (
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(fn.Dialect) }
