package mongodb

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// named is a document that describes one object of a database.
type named interface{ name() string }

// lookups lets concurrent reads of one kind of object share a request. Only those of one
// database do, since rights are per database and a refusal fails the whole request.
type lookups[D named] struct {
	byDatabase client.PerKey[string, client.Batcher[string, []D]]
}

// find lists the document that has the name, if there is one. describe lists those of several names.
func (l *lookups[D]) find(
	ctx context.Context, database, name string, describe func(ctx context.Context, names []string) client.Listing[D],
) client.Listing[D] {
	return client.Fetch(func() ([]D, error) {
		return l.byDatabase.Get(database).Ask(ctx, name, func(ctx context.Context, names []string) ([][]D, error) {
			documents, err := client.Collect(describe(ctx, sorted(names)))
			answers := make([][]D, len(names))
			for _, document := range documents {
				for i, name := range names {
					if document.name() == name {
						answers[i] = append(answers[i], document)
					}
				}
			}
			return answers, err
		})
	})
}
