package refresh

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// numbers is a server that holds the numbers below size.
type numbers struct {
	size         int
	listingError error
	lone, listed int
}

func (n *numbers) find(ctx context.Context, wanted int) (int, error) {
	return Lookup[string, int]{
		Scope: "numbers",
		All: client.Stream(func(yield func(int) bool) error {
			for i := 0; i < n.size && yield(i); i++ {
				n.listed++
			}
			return n.listingError
		}),
		KeyOf: strconv.Itoa,
		Key:   strconv.Itoa(wanted),
		One: func() (int, error) {
			if n.lone++; wanted >= n.size {
				return 0, client.ErrNotFound
			}
			return wanted, nil
		},
	}.Find(ctx)
}

func TestCost(t *testing.T) {
	for name, test := range map[string]struct {
		server                      numbers
		reads, mostLone, mostListed int
	}{
		"few reads never list":        {server: numbers{size: 20000}, reads: 5, mostLone: 5},
		"many reads list once":        {server: numbers{size: 500}, reads: 500, mostLone: 5, mostListed: 500},
		"a crowd is not read in full": {server: numbers{size: 20000}, reads: 20, mostLone: 20, mostListed: 3000},
		"a cut listing is retried":    {server: numbers{size: 5000}, reads: 5000, mostLone: 25, mostListed: 8000},
		"a refused listing is not": {
			server: numbers{size: 50, listingError: client.ErrPermission}, reads: 50, mostLone: 50, mostListed: 50,
		},
	} {
		ctx := With(t.Context(), &Cache{})
		for i := range test.reads {
			wanted := test.server.size - 1 - i
			if got, err := test.server.find(ctx, wanted); err != nil || got != wanted {
				t.Fatalf("%s: got %d, %v, want %d", name, got, err, wanted)
			}
		}
		if test.server.lone > test.mostLone || test.server.listed > test.mostListed {
			t.Errorf("%s: %d lone reads and %d listed objects", name, test.server.lone, test.server.listed)
		}
	}
}

func TestListingNeverDecidesAbsenceAndEndsWithAWrite(t *testing.T) {
	cache, server := &Cache{}, &numbers{size: 10}
	ctx := With(t.Context(), cache)
	for i := range server.size {
		_, _ = server.find(ctx, i)
	}

	server.size = 11
	if _, err := server.find(ctx, 10); err != nil {
		t.Errorf("an object made since the listing: %v", err)
	}
	server.size = 0
	if _, err := server.find(t.Context(), 3); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("outside a refresh: got %v", err)
	}
	cache.Drop()
	if _, err := server.find(ctx, 3); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("after a write: got %v", err)
	}
}
