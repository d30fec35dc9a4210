package useragent

import (
	"strings"

	"linklog/internal/core/destination"
)

// ReferrerHost returns a referrer's host in lower case, without its port or a
// leading "www.". It is empty unless the host is ASCII and well formed, as
// browsers send it. The result may share the referrer's memory.
func ReferrerHost(referrer string) string {
	colon := strings.IndexByte(referrer, ':')
	rest, found := strings.CutPrefix(referrer[colon+1:], "//")
	if colon < 1 || !found {
		return ""
	}
	end, upper := 0, false
	for ; end < len(rest) && isHostByte(rest[end]); end++ {
		upper = upper || 'A' <= rest[end] && rest[end] <= 'Z'
	}
	if end > destination.MaxHostBytes || end < len(rest) && strings.IndexByte("/:?#", rest[end]) < 0 {
		return ""
	}
	host := rest[:end]
	if upper {
		host = strings.ToLower(host)
	}
	return strings.TrimSuffix(strings.TrimPrefix(host, "www."), ".")
}

func isHostByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '.' || b == '-' || b == '_'
}
