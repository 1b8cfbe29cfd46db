package explore

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
)

//go:embed page
var assets embed.FS

// scripts are in the order in which they need one another.
var scripts = []string{"dom", "data", "syntax", "listing", "selection", "source", "code", "layout", "graph", "registers", "summary", "sidebar", "main"}

// plainLines is how many lines of IR a program may have before its functions are compressed.
const plainLines = 5_000

// write puts all that came from the program in JSON, whose strings have no "<", or else in base64. So no text can become markup.
func (p *page) write(w io.Writer) error {
	var script strings.Builder
	for _, name := range scripts {
		script.WriteString(asset(name + ".js"))
	}
	digest := sha256.Sum256([]byte(script.String()))
	head, tail, _ := strings.Cut(strings.NewReplacer(
		"SCRIPT_DIGEST", base64.StdEncoding.EncodeToString(digest[:]), "/* STYLE */", asset("style.css"), "// SCRIPT", script.String(),
	).Replace(asset("page.html")), "<!-- DATA -->")
	index, err := json.Marshal(p)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s<script type=\"application/json\" id=\"index\">%s</script>\n", head, index)
	for _, element := range p.elements {
		fmt.Fprintln(out, element)
	}
	fmt.Fprint(out, tail)
	return out.Flush()
}

func asset(name string) string {
	text, err := assets.ReadFile("page/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// addElements gives each function an element of its own, which the page reads only when it shows that function.
func (p *page) addElements(b *build, entry *targetEntry) error {
	elements := make([]string, len(b.functions))
	compressors := sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, h := range b.functions {
		group.Go(func() (err error) {
			defer ir.Recover(&err, "explore")
			data, err := json.Marshal(p.describe(b.target, h, entry, &entry.Functions[i]))
			kind, text := "json", string(data)
			if b.lines > plainLines && err == nil {
				var packed bytes.Buffer
				compressor := compressors.Get().(*gzip.Writer)
				defer compressors.Put(compressor)
				compressor.Reset(&packed)
				_, err = compressor.Write(data)
				err = errors.Join(err, compressor.Close())
				kind, text = "gzip", base64.StdEncoding.EncodeToString(packed.Bytes())
			}
			elements[i] = fmt.Sprintf(`<script type="application/%s" id="f%d-%d">%s</script>`, kind, len(p.Targets), i, text)
			b.functions[i] = nil
			return err
		})
	}
	err := group.Wait()
	p.elements = append(p.elements, elements...)
	return err
}

// flagsOf returns those that change the code.
func flagsOf(o ksc.Options) string {
	flags := []string{"-O2"}
	switch {
	case o.Unoptimized:
		flags[0] = "-O0"
	case o.Small:
		flags[0] = "-Os"
	}
	if o.CPU != ksc.DefaultCPU {
		flags = append(flags, "-cpu="+o.CPU.String())
	}
	if o.LLVMLoops {
		flags = append(flags, "-std=llvm")
	}
	if o.FastMath {
		flags = append(flags, "-ffast-math")
	}
	if o.CheckBounds {
		flags = append(flags, "-check-bounds")
	}
	return strings.Join(flags, " ")
}
