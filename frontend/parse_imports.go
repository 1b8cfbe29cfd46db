package frontend

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/ksc/ksc/ir"
)

// importer opens each file once, however many others import it.
type importer struct {
	open func(path string) (*ir.Source, error)
	seen map[string]bool
}

// isNew notes a file, and reports whether it was not known.
func (im *importer) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	wasSeen := im.seen[path]
	im.seen[path] = true
	return !wasSeen
}

func importedPath(item *function) string {
	path := filepath.FromSlash(item.body.(*stringExpr).text)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(item.loc.Source().Name), path)
}

// sourceFor returns the file that an import names, or nil if that has been read already.
func (im *importer) sourceFor(item *function) (*ir.Source, *ir.Diagnostic) {
	written := item.body.(*stringExpr)
	path := importedPath(item)
	if path == "-" {
		path = "./-" // A command takes the bare name for its standard input.
	}
	if im.open == nil {
		return nil, written.loc.Errorf("the options do not allow imports")
	} else if !im.isNew(path) {
		return nil, nil
	}
	source, err := im.open(path)
	if err == nil {
		err = cmp.Or(source.CheckSize(), checkEncoding(source))
	}
	if err == nil {
		return source, nil
	}
	absolute, _ := filepath.Abs(path) // It may be there next time.
	delete(im.seen, absolute)
	if located, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return nil, located
	} else if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return nil, written.loc.Errorf("cannot import %s: %v", path, err)
}

// reader parses the files of a program, each import in the place where it is first named.
type reader struct {
	importer
	names   *names
	sources []*ir.Source
	items   []*function
	errors  []*ir.Diagnostic
	// accepts, if set, is given each item, and may stop the reading.
	accepts    func(*function) bool
	hasStopped bool
}

func newReader(options Options) *reader {
	return &reader{importer: importer{options.Import, map[string]bool{}}, names: newNames(false)}
}

// readAll reads the files that a user has named, less those that an earlier one has imported.
func (r *reader) readAll(sources []*ir.Source) {
	named := map[string]bool{}
	for _, source := range sources {
		if r.open == nil || r.isNew(source.Name) || named[source.Name] {
			r.read(source)
			named[source.Name] = true
		}
	}
}

func (r *reader) read(source *ir.Source) {
	r.sources = append(r.sources, source)
	p := newParser(r.names)
	for p.open(source); len(r.errors) <= maxErrors && !r.hasStopped && p.startItem(); {
		f, err := p.item()
		f.order, r.items = len(r.items), append(r.items, f)
		if r.names.introduce(f); r.accepts != nil {
			r.hasStopped = err != nil || !r.accepts(f)
		} else if err == nil && f.kind == importItem && !f.importsLibrary() {
			var imported *ir.Source
			if imported, err = r.sourceFor(f); imported != nil {
				r.read(imported)
			}
		}
		if err != nil {
			r.errors = append(r.errors, err)
		}
	}
}
