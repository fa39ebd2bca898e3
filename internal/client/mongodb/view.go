package mongodb

import (
	"context"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// View is a stored aggregation that reads like a collection.
type View struct {
	Namespace
	// ViewOn is the collection or view that it reads, which need not exist.
	ViewOn string
	// Pipeline and Collation have the syntaxes of those names.
	Pipeline, Collation string
}

// FindView finds one view. A collection of that name is not it.
func (c *Client) FindView(ctx context.Context, name Namespace) (View, error) {
	return client.First(c.views(ctx, name), fmt.Sprintf("view %q", name))
}

// ListViews lists the views of a database, or of all if it is empty.
func (c *Client) ListViews(ctx context.Context, database string) client.Listing[View] {
	return c.views(ctx, Namespace{Database: database})
}

func (c *Client) views(ctx context.Context, in Namespace) client.Listing[View] {
	return convert(client.Filter(c.namespaces(ctx, in), namespaceDocument.isView), decodeView)
}

func decodeView(document namespaceDocument) (view View, err error) {
	view = View{Namespace: Namespace{document.Database, document.Name}, ViewOn: document.Options.ViewOn}
	if len(document.Options.Pipeline) > 0 {
		if view.Pipeline, err = marshal(withNumberTypes(document.Options.Pipeline)); err != nil {
			return view, err
		}
	}
	view.Collation, err = Collation.formatDocument(document.Options.Collation)
	return view, err
}

// CreateView creates a view. The server also reports success for one that is there with the same definition.
func (c *Client) CreateView(ctx context.Context, view View) error {
	return c.defineView(ctx, "create", view)
}

// UpdateView changes a view's source and pipeline. Its collation cannot change.
func (c *Client) UpdateView(ctx context.Context, view View) error {
	view.Collation = ""
	return c.defineView(ctx, "collMod", view)
}

func (c *Client) defineView(ctx context.Context, commandName string, view View) error {
	pipeline, err := Pipeline.parse(view.Pipeline)
	if err != nil {
		return fmt.Errorf("pipeline: %w", err)
	}
	request := command(commandName, view.Name, field("viewOn", view.ViewOn), field("pipeline", pipeline))
	if request, err = appendParsed(request, "collation", Collation, view.Collation); err != nil {
		return err
	}
	return c.write(ctx, view.Database, request)
}

// DropView drops a view, and never a collection that has taken its name.
func (c *Client) DropView(ctx context.Context, name Namespace) error {
	return c.drop(ctx, name, namespaceDocument.isView)
}
