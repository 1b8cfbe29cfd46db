package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
)

const replHelp = `Type a definition, an extern or an expression:

  def square(x) x * x
  extern sin(x)
  square(sin(1))

An unfinished item continues on the next line. Tab completes names, the arrow keys
recall earlier lines, Ctrl-C stops what is running, and Ctrl-D leaves.

  :help         show this text
  :load FILE    read the items of a file
  :type EXPR    show the type of an expression, without running it
  :ir NAME      show a function's MLIR, before any pass
  :asm NAME     show a function's machine code
  :time         turn the timing of each item on or off
  :time EXPR    time one expression
  :quit         leave
`

func replCommands() []string { return []string{"asm", "help", "ir", "load", "quit", "time", "type"} }

func (l *loop) command(ctx context.Context, item frontend.Item) error {
	argument := strings.TrimSpace(strings.TrimSuffix(item.Argument, ";"))
	show := func(describe func(name string) (string, error)) error {
		if argument == "" {
			return item.Loc.Errorf(":%s needs the name of a function", item.Name)
		}
		text, err := describe(argument)
		if err != nil {
			return item.Loc.Errorf("%v", err)
		}
		_, err = io.WriteString(l.output, text)
		return err
	}
	switch item.Name {
	case "help", "h":
		_, err := io.WriteString(l.output, replHelp)
		return err
	case "quit", "q":
		return io.EOF
	case "ir":
		return show(l.session.IR)
	case "asm":
		return show(l.session.Assembly)
	case "time":
		return l.time(ctx, argument)
	case "type":
		t, err := l.session.TypeOf(ir.NewSource("<:type>", argument))
		if err == nil {
			_, err = fmt.Fprintln(l.output, t)
		}
		return err
	case "load":
		if argument == "" || argument == standardStream {
			return item.Loc.Errorf(":load needs the name of a file")
		}
		source, err := l.inputs.read(strings.Trim(argument, `"`))
		if err != nil {
			return item.Loc.Errorf("%v", err)
		}
		return l.load(ctx, source)
	}
	return item.Loc.Errorf("unknown command ':%s'%s", item.Name, suggest(item.Name, replCommands()))
}

func (l *loop) time(ctx context.Context, expression string) error {
	if expression == "" {
		l.timed = !l.timed
		fmt.Fprintln(os.Stderr, "timing is", map[bool]string{true: "on", false: "off"}[l.timed])
		return nil
	}
	defer func(was bool) { l.timed = was }(l.timed)
	l.timed = true
	return l.load(ctx, ir.NewSource("<:time>", expression))
}

// load goes on after an item that fails, as the loop itself does.
func (l *loop) load(ctx context.Context, source *ir.Source) error {
	for item, err := range l.session.Load(source) {
		if err == nil {
			err = l.handle(ctx, item)
		}
		if isFatal(err) || ctx.Err() != nil {
			return errors.Join(err, context.Cause(ctx))
		}
		if err != nil {
			l.fail(err)
		}
	}
	return nil
}

// complete returns the text before the word that ends line, and the ways to finish that word.
func (l *loop) complete(line string) (head string, words []string) {
	if path, ok := strings.CutPrefix(line, ":load "); ok {
		words, _ = filepath.Glob(path + "*") // A malformed pattern matches nothing.
		return ":load ", words
	}
	head = strings.TrimRightFunc(line, func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
	})
	candidates := replCommands()
	if head != ":" {
		candidates = l.session.Names()
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, line[len(head):]) {
			words = append(words, candidate)
		}
	}
	return head, words
}
