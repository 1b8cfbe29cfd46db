package objfile

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/ksc/ksc/ir/ints"
)

// An ad-hoc signature is a SuperBlob with one CodeDirectory: the name of the code and
// the hash of each page of the file before it. It is big-endian. See xnu's cs_blobs.h.
const (
	signatureAlign    = 16
	signedPageBits    = 12
	signedPageSize    = 1 << signedPageBits
	superBlobSize     = 20
	codeDirectorySize = 88

	superBlobMagic       = 0xfade0cc0
	codeDirectoryMagic   = 0xfade0c02
	codeDirectoryVersion = 0x20400 // The first to describe the executable segment.
	signedAdHoc          = 0x2
	signedByLinker       = 0x20000 // Tools that change the file may sign it again.
	hashSHA256           = 2
	execSegMainBinary    = 1
)

// signature describes the signature of a file.
type signature struct {
	identifier string
	limit      uint64 // The length of the file before the signature.
	textSize   uint64
	executable bool
}

func (s signature) pages() uint64 { return ints.CeilDiv(s.limit, signedPageSize) }

// hashOffset is where the hashes start, within the CodeDirectory.
func (s signature) hashOffset() uint64 { return codeDirectorySize + uint64(len(s.identifier)) + 1 }

func (s signature) size() uint64 { return superBlobSize + s.hashOffset() + s.pages()*sha256.Size }

// seal fills in the UUID, which lies in the first page of file, and the signature.
// The UUID is a hash of the signature as it would be without one.
func (s signature) seal(file, uuid []byte) {
	be := binary.BigEndian
	b := file[s.limit:s.limit]
	words := func(values ...uint64) {
		for _, v := range values {
			b = be.AppendUint32(b, uint32(v))
		}
	}
	const blobs, codeDirectorySlot, specialSlots = 1, 0, 0
	words(superBlobMagic, s.size(), blobs, codeDirectorySlot, superBlobSize)
	words(codeDirectoryMagic, s.size()-superBlobSize, codeDirectoryVersion, signedAdHoc|signedByLinker)
	words(s.hashOffset(), codeDirectorySize, specialSlots, s.pages(), s.limit)
	b = append(b, sha256.Size, hashSHA256, 0, signedPageBits)
	b = append(b, make([]byte, 32)...) // No scatter list, team or 64-bit limit; __TEXT is at offset 0.
	b = be.AppendUint64(b, s.textSize)
	b = be.AppendUint64(b, flagIf[uint64](s.executable, execSegMainBinary))
	b = append(append(b, s.identifier...), 0)

	hashes := file[s.limit+uint64(len(b)):]
	hashPage := func(i uint64) {
		sum := sha256.Sum256(file[i*signedPageSize : min((i+1)*signedPageSize, s.limit)])
		copy(hashes[i*sha256.Size:], sum[:])
	}
	for i := range s.pages() {
		hashPage(i)
	}
	sum := sha256.Sum256(file[s.limit:])
	copy(uuid, sum[:])
	uuid[6] = uuid[6]&0x0f | 0x30 // The version and variant of a name-based UUID, as ld64 has.
	uuid[8] = uuid[8]&0x3f | 0x80
	hashPage(0)
}
