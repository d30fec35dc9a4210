// Package destination decides which URLs a link may lead to, and how they are spelled.
package destination

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	urlerrors "github.com/nlnwa/whatwg-url/errors"
	"github.com/nlnwa/whatwg-url/url"
)

// MaxBytes limits a destination, both as given and once escaped.
const MaxBytes = 8192

// MaxHostBytes is the length of the longest name in the DNS.
const MaxHostBytes = 253

// Destination is an http or https URL as a browser would serialise it. Every field is printable ASCII.
type Destination struct {
	URL  string // the whole URL
	Host string // lower case, in Punycode, without the port; an IPv6 address keeps its brackets
	Port string // empty for the scheme's default
	Path string // percent-encoded, and never empty
}

var (
	errEmpty       = errors.New("the URL is empty; give an address such as https://example.com/page")
	errTooLong     = fmt.Errorf("the URL is longer than %d bytes once escaped; remove the parameters it does not need", MaxBytes)
	errEncoding    = errors.New("the URL is not valid UTF-8; copy it again from the browser's address bar")
	errControl     = errors.New("the URL has a line break, tab or other control character inside; remove it")
	errScheme      = errors.New("the URL is not a web address; it must start with http:// or https://")
	errCredentials = errors.New("the URL has a user name or password before its host; remove everything up to the @")
	errNoHost      = errors.New("the URL has no host; give a whole address such as https://example.com/page")
	errHost        = errors.New("the URL's host is not a valid name or IP address; give an address such as https://example.com/page")
	errPort        = errors.New("the URL's port is not a number from 0 to 65535; correct or remove it")
)

var parser = url.NewParser(url.WithPreParseHostFunc(spoilExtraBrackets))

// spoilExtraBrackets makes the parser refuse a host such as "[[::1]]", from which it would strip every bracket.
func spoilExtraBrackets(_ *url.Url, host string) string {
	if strings.HasPrefix(host, "[[") || strings.HasSuffix(host, "]]") {
		return "["
	}
	return host
}

// Parse reads raw by the WHATWG URL Standard. Outer white space is dropped, and a missing scheme
// means https. Parsing a result's URL gives the same result. An error is a sentence for the person
// who gave the URL, and never repeats it.
func Parse(raw string) (Destination, error) {
	raw = strings.TrimFunc(raw, isPadding)
	if len(raw) > MaxBytes {
		return Destination{}, errTooLong
	}
	if d, ok := parsePlain(raw); ok {
		return d, nil
	}
	return parseInFull(raw)
}

// isPadding includes the invisible characters that come along when a URL is copied from a document.
func isPadding(r rune) bool {
	return r <= ' ' || unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B'
}

func parseInFull(raw string) (Destination, error) {
	switch {
	case raw == "":
		return Destination{}, errEmpty
	case !utf8.ValidString(raw):
		return Destination{}, errEncoding
	case strings.ContainsFunc(raw, unicode.IsControl):
		return Destination{}, errControl
	}
	absolute, err := withWebScheme(raw)
	if err != nil {
		return Destination{}, err
	}
	u, err := parser.Parse(absolute)
	if err != nil {
		return Destination{}, explain(err)
	}
	d := Destination{URL: u.Href(false), Host: u.Hostname(), Port: u.Port(), Path: u.Pathname()}
	switch {
	case u.Username() != "" || u.Password() != "":
		return Destination{}, errCredentials
	case d.Host == "":
		return Destination{}, errNoHost
	case len(d.URL) > MaxBytes:
		return Destination{}, errTooLong
	}
	return d, nil
}

func explain(err error) error {
	switch urlerrors.Type(err) {
	case urlerrors.HostMissing:
		return errNoHost
	case urlerrors.PortInvalid, urlerrors.PortOutOfRange:
		return errPort
	case urlerrors.InvalidCredentials:
		return errCredentials
	default:
		return errHost
	}
}
