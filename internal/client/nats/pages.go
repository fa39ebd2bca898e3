package nats

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// overlapShare is how much of a page the next one repeats, as one in so many.
const overlapShare = 64

// ErrIncomplete ends a list that lacks objects whose servers are down.
var ErrIncomplete = errors.New("the list is incomplete")

// named is what a page holds.
type named interface{ name() string }

func (s Stream) name() string         { return s.Config.Name }
func (c Consumer) name() string       { return c.Name }
func (s storedConsumer) name() string { return s.Name }

// byOffset follows a list that the server sorts by name and cuts at an offset. fetch returns one page, keyed by name,
// and the length of the whole list.
//
// What is made or deleted meanwhile shifts the offsets. So pages overlap, and one counts only if it reaches back to
// the last name that was given.
func byOffset[T any](fetch func(offset int) (page map[string]T, total int, err error), yield func(string, T) bool) error {
	var (
		last            string
		offset, overlap int
	)
	for {
		page, total, err := fetch(offset)
		if err != nil {
			return err
		}
		names := slices.Sorted(maps.Keys(page))
		if offset > 0 && overlap > 0 && (len(names) == 0 || names[0] > last) {
			overlap *= 2
			offset = max(0, offset-overlap)
			continue
		}
		for _, name := range names {
			if name > last {
				if last = name; !yield(name, page[name]) {
					return nil
				}
			}
		}
		if len(names) == 0 || offset+len(names) >= total {
			return nil
		}
		overlap = len(names) / overlapShare
		offset += len(names) - overlap
	}
}

// pages follows a list of streams or consumers to its end. An object whose servers are down is an error,
// since leaving it out would say that it is gone.
func pages[T named](ctx context.Context, c *Client, operation string, names ...string) client.Listing[T] {
	return pagesOf[T](ctx, c, call{operation: operation, names: names}, "")
}

// pagesOf takes a subject that the streams must overlap with, or "".
func pagesOf[T named](ctx context.Context, c *Client, request call, subject string) client.Listing[T] {
	type query struct {
		Offset  int    `json:"offset"`
		Subject string `json:"subject,omitempty"`
	}
	type answer struct {
		Total     int      `json:"total"`
		Streams   []T      `json:"streams"`
		Consumers []T      `json:"consumers"`
		Missing   []string `json:"missing"`
	}
	fetch := func(offset int) (map[string]*T, int, error) {
		reply, err := ask[answer](ctx, c, call{operation: request.operation, names: request.names, body: query{offset, subject}})
		page := map[string]*T{}
		for _, object := range slices.Concat(reply.Streams, reply.Consumers) {
			page[object.name()] = &object
		}
		// A cluster may also describe what is missing, from its own records and with no counts.
		for _, name := range reply.Missing {
			page[name] = nil
		}
		return page, reply.Total, err
	}
	return client.Stream(func(yield func(T) bool) error {
		missing, err := described(fetch, func(string) bool { return true }, yield)
		if first := missing; err == nil && len(first) > 0 {
			// A cluster also misses what is made or deleted while it gathers the answers, but not twice.
			missing, err = described(fetch, func(name string) bool { return slices.Contains(first, name) }, yield)
		}
		if err == nil && len(missing) > 0 {
			return client.Errorf(ErrIncomplete, "%v: no server answers for %s", ErrIncomplete,
				strings.Join(missing, ", ")).WithRemedy(quorumRemedy)
		}
		return err
	})
}

// described yields the wanted objects of a list, and returns the names of those that it has no description of.
func described[T any](
	fetch func(offset int) (map[string]*T, int, error), wanted func(name string) bool, yield func(T) bool,
) (missing []string, err error) {
	err = byOffset(fetch, func(name string, object *T) bool {
		switch {
		case !wanted(name):
		case object == nil:
			missing = append(missing, name)
		case !yield(*object):
			missing = nil // Nothing more is wanted.
			return false
		}
		return true
	})
	return missing, err
}
