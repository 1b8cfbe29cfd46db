//go:build ignore

package main

import (
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(cf.Dialect) }
