// Command grep prints the lines of its standard input that match an expression.
// Its exit status is 1 if none does, and 2 after an error.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"

	regex "github.com/ksc/ksc/examples/dialect"
)

func main() {
	found, err := grep(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if !found {
		os.Exit(1)
	}
}

func grep(args []string) (found bool, err error) {
	if len(args) != 1 {
		return false, errors.New("usage: grep PATTERN < FILE")
	}
	re, err := regex.Compile(args[0])
	if err != nil {
		return false, err
	}
	defer re.Close()
	lines, out := bufio.NewScanner(os.Stdin), bufio.NewWriter(os.Stdout)
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		if re.Match(lines.Bytes()) {
			found = true
			fmt.Fprintf(out, "%s\n", lines.Bytes())
		}
	}
	return found, errors.Join(lines.Err(), out.Flush())
}
