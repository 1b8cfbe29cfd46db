package foreign

import (
	"debug/dwarf"
	"strings"
	"sync"
)

// glibc has two names for some records, such as stat and stat64, which differ only on 32-bit systems. Such records are twins.

// narrowTwin returns the name less its "64", if the library has that.
func (x *index) narrowTwin(p *path) *path {
	if p == nil || p.parent != nil || !strings.Contains(p.name, "64") {
		return nil
	}
	return x.paths[pathKey{name: strings.Replace(p.name, "64", "", 1)}]
}

// areTwins reports whether two records of C have names that differ only by a "64".
func (x *index) areTwins(a, b *entry) bool {
	if !a.isRecord() || a.unit.language != languageC || b.unit.language != languageC {
		return false
	}
	p, q := x.pathOf(a), x.pathOf(b)
	return p != nil && q != nil && (x.narrowTwin(p) == q || x.narrowTwin(q) == p)
}

// mergedTwin returns the record that stands for e, if e is a 64-bit twin with the very same members.
// One function then serves for both, and is described as taking only one.
func (l *Library) mergedTwin(e *entry, p *path) *entry {
	if f := l.families[l.narrowTwin(p)]; f != nil && !e.isDeclaration() {
		if twin := f.definitions[0].load(); twin.Tag == e.Tag && twin.Tag != dwarf.TagEnumerationType && l.areAlike(e, twin) {
			return twin
		}
	}
	return nil
}

// glibcPrototypes has those of the functions that glibc writes in assembly and never calls itself, so that no unit declares them.
// They are the same on amd64 and arm64. Those that take records are left out.
const glibcPrototypes = `int acct(const char *)
int chown(const char *, unsigned int, unsigned int)
int chroot(const char *)
int epoll_create(int)
int epoll_create1(int)
int eventfd(unsigned int, int)
int fchmod(int, unsigned int)
int fchown(int, unsigned int, unsigned int)
int fchownat(int, const char *, unsigned int, unsigned int, int)
long fgetxattr(int, const char *, void *, unsigned long)
long flistxattr(int, char *, unsigned long)
int flock(int, int)
int fremovexattr(int, const char *)
int fsetxattr(int, const char *, const void *, unsigned long, int)
int getpgrp()
int getppid()
int getresgid(unsigned int *, unsigned int *, unsigned int *)
int getresuid(unsigned int *, unsigned int *, unsigned int *)
int gettid()
long getxattr(const char *, const char *, void *, unsigned long)
unsigned int htonl(unsigned int)
int inotify_add_watch(int, const char *, unsigned int)
int inotify_init()
int inotify_init1(int)
int inotify_rm_watch(int, int)
int lchown(const char *, unsigned int, unsigned int)
long lgetxattr(const char *, const char *, void *, unsigned long)
int linkat(int, const char *, int, const char *, int)
long listxattr(const char *, char *, unsigned long)
long llistxattr(const char *, char *, unsigned long)
int lremovexattr(const char *, const char *)
int lsetxattr(const char *, const char *, const void *, unsigned long, int)
int memfd_create(const char *, unsigned int)
int mincore(void *, unsigned long, unsigned char *)
int mkdirat(int, const char *, unsigned int)
int mlock(const void *, unsigned long)
int mlockall(int)
int munlock(const void *, unsigned long)
int munlockall()
unsigned int ntohl(unsigned int)
int removexattr(const char *, const char *)
long sendfile(int, int, long *, unsigned long)
long sendfile64(int, int, long *, unsigned long)
int setxattr(const char *, const char *, const void *, unsigned long, int)
int shutdown(int, int)
int socketpair(int, int, int, int *)
int symlink(const char *, const char *)
int symlinkat(const char *, int, const char *)
void sync()
int syncfs(int)
int tgkill(int, int, int)
int timerfd_create(int, int)
unsigned int umask(unsigned int)
int unlinkat(int, const char *, int)`

type textPrototype struct{ result, params string }

var glibcFunctions = sync.OnceValue(func() map[string]textPrototype {
	all := map[string]textPrototype{}
	for line := range strings.SplitSeq(glibcPrototypes, "\n") {
		head, params, _ := strings.Cut(strings.TrimSuffix(line, ")"), "(")
		space := strings.LastIndexByte(head, ' ')
		all[head[space+1:]] = textPrototype{head[:space], params}
	}
	return all
})

func (l *Library) isGlibc() bool { return l.image.exports["gnu_get_libc_version"] != nil }

// glibcFunction returns nil unless the library is glibc, and the prototype is known.
func (l *Library) glibcFunction(name string) *Function {
	if !l.isGlibc() {
		return nil
	}
	known, ok := glibcFunctions()[name]
	if !ok {
		return nil
	}
	params := "(" + known.params + ")"
	t := &Type{Kind: Func, Spelling: known.result + params, Align: 1, Elem: l.typeNamed(known.result), library: l}
	if known.params != "" {
		for param := range strings.SplitSeq(known.params, ", ") {
			t.Params = append(t.Params, Param{Type: l.typeNamed(param)})
		}
	}
	return &Function{Name: name, Spelling: known.result + " " + name + params, Type: t}
}
