// Package site knows what a short link looks like: its base URL, its domain and its key.
package site

import (
	"errors"
	"regexp"
	"strings"

	"linklog/events"
	"linklog/internal/core/destination"
)

// DefaultDomain is what the API's paths call the domain of the base URL.
const DefaultDomain = "default"

// A Site is where an instance's short links live.
type Site struct {
	base   destination.Destination // with no trailing slash
	scheme string
}

// Parse reads a base URL. It may have a path.
func Parse(baseURL string) (Site, error) {
	base, err := destination.Parse(baseURL)
	if err != nil {
		return Site{}, err
	}
	if strings.ContainsAny(base.URL, "?#") {
		return Site{}, errors.New("a base URL has no query or fragment; give one such as https://s.example")
	}
	base.URL, base.Path = strings.TrimRight(base.URL, "/"), strings.TrimRight(base.Path, "/")
	base.Host = strings.TrimSuffix(base.Host, ".")
	scheme, _, _ := strings.Cut(base.URL, ":")
	return Site{base: base, scheme: scheme}, nil
}

// BaseURL has no trailing slash.
func (s Site) BaseURL() string { return s.base.URL }

// Path is that of the base URL, with no trailing slash.
func (s Site) Path() string { return s.base.Path }

// Host is the name of the default domain, without a port.
func (s Site) Host() string { return s.base.Host }

// Port is what follows the host in a short link: a colon and a number, or nothing for the scheme's own.
func (s Site) Port() string {
	if s.base.Port == "" {
		return ""
	}
	return ":" + s.base.Port
}

// ShortURL returns the address of a link. Other domains share the base URL's scheme and port.
func (s Site) ShortURL(id events.LinkID) string {
	if id.Domain == "" {
		return s.base.URL + "/" + EscapeKey(id.Key)
	}
	return s.scheme + "://" + id.Domain + s.Port() + "/" + EscapeKey(id.Key)
}

// Domain turns a host name, in any spelling, into a link's domain: "" for the default one.
func (s Site) Domain(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	parsed, err := destination.Parse("https://" + name + "/")
	host := strings.TrimSuffix(parsed.Host, ".")
	if err != nil || strings.ContainsAny(name, "/?#\\") || host == "" || len(host) > destination.MaxHostBytes {
		return "", errors.New("give a host name alone, such as s.example")
	}
	if host == s.base.Host {
		return "", nil
	}
	return host, nil
}

var hostName = regexp.MustCompile(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// IsHostName reports whether a result of [Site.Domain] is one name or address that visitors can ask for.
// URLs allow more in a host, such as "*" and ",".
func IsHostName(host string) bool {
	return IsAddress(host) || hostName.MatchString(host)
}

// CouldBeDomain is a cheap check that a link's domain is fit to be looked up. It allocates nothing.
func CouldBeDomain(host string) bool {
	return len(host) <= destination.MaxHostBytes && !strings.ContainsFunc(host, func(r rune) bool { return r <= ' ' || r > '~' })
}

// Visit returns the domain and the path, without its first slash, that an address would ask for if its host were one of
// the instance's domains. The path may be one that only a domain with links_only leaves to links.
func (s Site) Visit(d destination.Destination) (domain, path string, ok bool) {
	domain, path = strings.TrimSuffix(d.Host, "."), d.Path
	if domain == s.base.Host {
		if path, ok = strings.CutPrefix(path, s.base.Path); !ok || d.Port != s.base.Port {
			return domain, "", false // another service on the same host
		}
		domain = ""
	}
	path, ok = strings.CutPrefix(path, "/")
	first := FirstSegment(path)
	return domain, path, ok && MayStartKey(domain, first)
}

// Link reports which link an address would be if every key were of format level 1, so that no other need be looked up.
func (s Site) Link(d destination.Destination) (events.LinkID, bool) {
	domain, path, ok := s.Visit(d)
	key, isKey := Level1Key(path)
	return events.LinkID{Domain: domain, Key: key}, ok && isKey && MayStartKey(domain, key)
}
