// Command ksc compiles and runs Kaleidoscope and MLIR. Run "ksc help" for its usage.
package main

import "github.com/ksc/ksc/cmd/ksc/cli"

func main() { cli.Main() }
