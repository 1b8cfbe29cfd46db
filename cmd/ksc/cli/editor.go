package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/ksc/ksc/ir"
)

// errAbandoned is Ctrl-C at the prompt.
var errAbandoned = errors.New("the item was abandoned")

// plainLines reads lines with no prompt and no editing.
func plainLines(r io.Reader) func(continues bool) (string, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	return func(bool) (string, error) {
		var pieces []string
		err := bufio.ErrBufferFull
		for size := 0; errors.Is(err, bufio.ErrBufferFull); {
			var piece []byte
			piece, err = buffered.ReadSlice('\n')
			if size += len(piece); size > ir.MaxSourceSize {
				return "", fatalError{ir.TooLong(standardInputName)}
			}
			pieces = append(pieces, string(piece))
		}
		switch line := strings.Join(pieces, ""); {
		case line != "":
			return line, nil
		case errors.Is(err, io.EOF):
			return "", err
		}
		return "", fatalError{err}
	}
}

func prompt(continues bool) string {
	if continues {
		return "  ...> "
	}
	return "ready> "
}

// prompting shows the prompt before each line, for a terminal that cannot move its cursor.
func prompting(readLine func(continues bool) (string, error)) func(continues bool) (string, error) {
	return func(continues bool) (string, error) {
		fmt.Fprint(os.Stderr, prompt(continues))
		return readLine(continues)
	}
}

// editor reads lines from a terminal, with editing, completion and history.
type editor struct {
	terminal    *term.Terminal
	completions func(line string) (head string, words []string)
	interrupted bool
}

func newEditor(completions func(line string) (head string, words []string)) *editor {
	e := &editor{completions: completions}
	e.terminal = term.NewTerminal(e, "")
	e.terminal.History, e.terminal.AutoCompleteCallback = openHistory(), e.complete
	return e
}

// Read turns Ctrl-C into the end of a line, which the terminal would take for the end of input.
func (e *editor) Read(keys []byte) (int, error) {
	n, err := os.Stdin.Read(keys)
	if i := bytes.IndexByte(keys[:n], 'C'-'@'); i >= 0 {
		keys[0], n, e.interrupted = '\r', 1, true
	}
	return n, err
}

func (e *editor) Write(text []byte) (int, error) { return os.Stderr.Write(text) }

// readLine returns a line, or all the lines of a paste. It holds the terminal only while
// it reads, so that a program that ends the process leaves it as it was.
func (e *editor) readLine(continues bool) (text string, err error) {
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", fatalError{err}
	}
	e.terminal.SetBracketedPasteMode(true)
	defer func() {
		e.terminal.SetBracketedPasteMode(false)
		if restoreErr := term.Restore(int(os.Stdin.Fd()), cooked); restoreErr != nil {
			err = fatalError{restoreErr}
		}
	}()
	if width, height, err := term.GetSize(int(os.Stdin.Fd())); err == nil && width > 0 {
		if err := e.terminal.SetSize(width, height); err != nil {
			return "", fatalError{err}
		}
	}
	for {
		e.terminal.SetPrompt(prompt(continues || text != ""))
		line, err := e.terminal.ReadLine()
		switch text += line + "\n"; {
		case e.interrupted:
			e.interrupted = false
			return "", errAbandoned
		case err == nil:
			return text, nil
		case errors.Is(err, io.EOF):
			fmt.Fprintln(e.terminal)
			return "", err
		case !errors.Is(err, term.ErrPasteIndicator):
			return "", fatalError{err}
		}
	}
}

// complete extends the word before the cursor as far as is certain, or else lists the choices.
func (e *editor) complete(line string, cursor int, key rune) (newLine string, newCursor int, ok bool) {
	if key != '\t' {
		return "", 0, false
	}
	if strings.TrimSpace(line[:cursor]) == "" {
		return "  " + line, cursor + 2, true
	}
	head, words := e.completions(line[:cursor])
	if len(words) == 0 {
		return "", 0, false
	}
	common := words[0]
	for _, word := range words {
		for !strings.HasPrefix(word, common) {
			common = common[:len(common)-1]
		}
	}
	if head += strings.ToValidUTF8(common, ""); len(head) <= cursor && len(words) > 1 {
		fmt.Fprintln(e.terminal, strings.Join(words, "  "))
		return "", 0, false
	}
	return head + line[cursor:], len(head), true
}
