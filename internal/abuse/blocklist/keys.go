package blocklist

import (
	"encoding/binary"
	"iter"
	"net/netip"
	"strings"

	"linklog/internal/abuse/canon"
	"linklog/internal/core/destination"
)

const (
	maxDomainLength = destination.MaxHostBytes
	domainAlphabet  = "abcdefghijklmnopqrstuvwxyz0123456789-_."

	// maxPrefixes bounds the folders, and the leading query parameters, that one check tries.
	maxPrefixes = 16
)

// domainDigits numbers the alphabet from 1. Zero is a character that no listed domain has.
var domainDigits = func() (digits [256]uint16) {
	for i, c := range []byte(domainAlphabet) {
		digits[c] = uint16(i + 1)
	}
	return digits
}()

// appendDomainKey packs three characters into two bytes, without loss.
// It reports false for a name that no list can hold.
func appendDomainKey[Text string | []byte](key []byte, name Text) ([]byte, bool) {
	if len(name) == 0 || len(name) > maxDomainLength {
		return key, false
	}
	for start := 0; start < len(name); start += 3 {
		var packed uint16
		for i := start; i < min(start+3, len(name)); i++ {
			digit := domainDigits[name[i]]
			if digit == 0 {
				return key, false
			}
			packed = packed*uint16(len(domainAlphabet)+1) + digit
		}
		key = binary.BigEndian.AppendUint16(key, packed)
	}
	return key, true
}

func appendRangeKey(key []byte, p netip.Prefix) []byte {
	key, _ = p.Masked().AppendBinary(key) // never fails
	return key
}

// pageKey names one page, with or without a final slash.
func pageKey(u canon.URL) string {
	return u.Host.Name + strings.TrimSuffix(u.Path, "/") + strings.TrimSuffix(u.Query, "?")
}

// urlKeys yields the keys of the entries that would cover u: the page, the page with fewer
// parameters or none, and the folders that it is or lies in.
func urlKeys(u canon.URL) iter.Seq[string] {
	return func(yield func(string) bool) {
		page := pageKey(u)
		if !yield(page) {
			return
		}
		for i, tried := 0, 0; i < len(page) && tried < maxPrefixes; i++ {
			if page[i] == '?' || page[i] == '&' && u.Query != "" && i > len(page)-len(u.Query) {
				if tried++; !yield(page[:i]) {
					return
				}
			}
		}
		u.Path = strings.TrimSuffix(u.Path, "/") + "/"
		tried := 0
		for folder := range u.Folders() {
			if tried++; tried > maxPrefixes || !yield(u.Host.Name+folder) {
				return
			}
		}
	}
}
