// Command regexc is the ksc command, knowing the regex dialect too.
package main

import (
	"github.com/ksc/ksc/cmd/ksc/cli"
	regex "github.com/ksc/ksc/examples/dialect"
)

func main() { cli.Main(regex.Extension) }
