package client

import (
	"regexp"

	"github.com/hashicorp/go-version"
)

var releaseNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// Product is the software that a server runs.
type Product struct {
	Name    string
	release *version.Version
}

// NewProduct reads a version as the server reports it. What follows the number, such as "-log" or "-rc1", is ignored.
func NewProduct(name, reported string) (Product, error) {
	release, err := version.NewVersion(releaseNumber.FindString(reported))
	if err != nil {
		return Product{}, Errorf(nil, "the server gives its version as %q, which has no number", reported)
	}
	return Product{Name: name, release: release}, nil
}

func (p Product) String() string { return p.Name + " " + p.release.Original() }

// AtLeast reports whether it is that release, such as "2.11", or a later one. The zero Product is neither.
func (p Product) AtLeast(release string) bool {
	least, err := version.NewVersion(release)
	return err == nil && p.release != nil && p.release.GreaterThanOrEqual(least)
}

// Require refuses a feature that came with a later release.
func (p Product) Require(release, feature string) error {
	if p.AtLeast(release) {
		return nil
	}
	return Errorf(ErrUnsupported, "%s needs %s %s or later, and this server is %s", feature, p.Name, release, p).
		WithRemedy("Leave it out, or upgrade the server.")
}

// CheckSupported refuses a server that is older than the oldest that the client is tested on. It is for Ping.
func (p Product) CheckSupported(oldest string) error {
	if p.AtLeast(oldest) {
		return nil
	}
	return Errorf(ErrUnsupported, "this server is %s, and the oldest that the provider supports is %s", p, oldest).
		WithRemedy("Upgrade the server.")
}
