package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ksc/ksc/ir"
)

const (
	standardStream    = "-"
	standardInputName = "<stdin>"
)

func readSource(path string) (*ir.Source, error) {
	if path == standardStream {
		text, err := io.ReadAll(os.Stdin)
		return ir.NewSource(standardInputName, string(text)), err
	}
	text, err := os.ReadFile(path)
	return ir.NewSource(path, string(text)), err
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// writeWhole replaces a file only once all its new contents are written. What is not
// a plain file, such as /dev/null or a pipe, is written in place.
func writeWhole(path string, mode fs.FileMode, write func(io.Writer) error) (err error) {
	defer func() {
		// Such an error would name the temporary file.
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot write %s: %w", path, pathError.Err)
		}
	}()
	if path == standardStream {
		return write(os.Stdout)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeFile(path, 0, mode, write)
	}
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	temporary := filepath.Join(filepath.Dir(target), fmt.Sprintf(".ksc%x", rand.Uint64()))
	if err = writeFile(temporary, os.O_CREATE|os.O_EXCL, mode, write); err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		os.Remove(temporary)
	}
	return err
}

func writeFile(path string, flags int, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}
