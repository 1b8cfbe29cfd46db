package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/ksc/ksc/cmd/ksc/internal/heap"
	"github.com/ksc/ksc/ir"
)

const (
	standardStream    = "-"
	standardInputName = "<stdin>"
)

// readForJob reads the inputs, and fits the heap to their size. If that can be known first, another core prepares the heap meanwhile.
func (in *inputs) readForJob(appetite heap.Appetite, paths ...string) ([]*ir.Source, error) {
	size, hasStream := 0, false
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && path != standardStream && info.Mode().IsRegular() && info.Size() <= ir.MaxSourceSize {
			size += int(info.Size())
		} else {
			hasStream = true
		}
	}
	if !hasStream {
		heap.Tune(size, appetite)
	}
	sources, size := make([]*ir.Source, len(paths)), 0
	for i, path := range paths {
		source, err := in.read(path)
		if err != nil {
			return nil, err
		}
		sources[i], size = source, size+len(source.Text)
	}
	if hasStream {
		heap.Tune(size, appetite)
	}
	return sources, nil
}

func readSource(path string) (*ir.Source, error) {
	if path == standardStream {
		return readAll(standardInputName, os.Stdin)
	}
	return readFile(path)
}

func readFile(path string) (*ir.Source, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAll(path, f)
}

// readAll stops at the limit, since a stream may have no end. It copies nothing before it knows.
func readAll(name string, f *os.File) (*ir.Source, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	const smallestPiece, largestPiece = 4 << 10, 4 << 20
	var pieces []string
	for total, size := int64(0), info.Size()+smallestPiece; max(total, info.Size()) <= ir.MaxSourceSize; size = min(2*size, largestPiece) {
		piece := make([]byte, size)
		n, err := io.ReadFull(f, piece)
		total, pieces = total+int64(n), append(pieces, unsafe.String(&piece[0], n)) // Nothing else has the bytes.
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return ir.NewSource(name, strings.Join(pieces, "")), nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, ir.TooLong(name)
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
		path = "the standard output"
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
	if err = writeLate(temporary, mode, write); err == nil {
		err = replaceFile(target, temporary)
	}
	if err != nil {
		os.Remove(temporary)
	}
	return err
}

// writeLate creates a new file only at the first write, so that an interrupt during the work before it leaves nothing behind.
func writeLate(path string, mode fs.FileMode, write func(io.Writer) error) error {
	open := lateFile(sync.OnceValues(func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode) }))
	writeErr := write(open)
	f, err := open()
	if err == nil {
		err = f.Close()
	}
	return cmp.Or(writeErr, err)
}

type lateFile func() (*os.File, error)

func (open lateFile) Write(p []byte) (int, error) {
	f, err := open()
	if err != nil {
		return 0, err
	}
	return f.Write(p)
}

func writeFile(path string, flags int, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}
