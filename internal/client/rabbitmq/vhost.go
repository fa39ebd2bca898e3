package rabbitmq

import (
	"context"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DefaultVhost is the vhost that a new cluster has.
const DefaultVhost = "/"

// Vhost is a virtual host.
type Vhost struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	// DefaultQueueType is empty where the choice is left to the node.
	DefaultQueueType string `json:"default_queue_type,omitempty"`
	Tracing          bool   `json:"tracing"`
	// Protected says that the server refuses to delete it. Only SetVhostProtection changes that.
	Protected bool   `json:"protected_from_deletion,omitempty"`
	Limits    Limits `json:"-"`
}

type vhostLimits struct {
	Vhost  string `json:"vhost"`
	Limits Limits `json:"value"`
}

const vhostColumns = "name,description,tags,default_queue_type,tracing,protected_from_deletion"

// vhosts lists them without their limits. One that is deleted while the server answers comes with no name.
func (c *Client) vhosts(ctx context.Context) client.Listing[Vhost] {
	return client.Filter(list[Vhost](ctx, c, get("vhosts").columns(vhostColumns)), func(v Vhost) bool { return v.Name != "" })
}

func (v Vhost) completed(limits []vhostLimits) Vhost {
	if v.DefaultQueueType == "undefined" {
		v.DefaultQueueType = ""
	}
	for _, entry := range limits {
		if entry.Vhost == v.Name {
			v.Limits = entry.Limits
		}
	}
	return v
}

// FindVhost finds a vhost.
func (c *Client) FindVhost(ctx context.Context, name string) (Vhost, error) {
	var limits []vhostLimits
	var vhost Vhost
	// To any login, the limits tell a missing vhost from one that it may not see, so their error comes first.
	err := client.Together(client.Into(&limits, list[vhostLimits](ctx, c, get("vhost-limits", name))), func() (err error) {
		if c.isAdministrator() {
			vhost, err = fetch[Vhost](ctx, c, get("vhosts", name).columns(vhostColumns))
			if err == nil && vhost.Name == "" {
				return client.Errorf(client.ErrBusy, "vhost %q is being deleted", name)
			}
			return err
		}
		named := client.Filter(c.vhosts(ctx), func(v Vhost) bool { return v.Name == name })
		vhost, err = client.First(named, fmt.Sprintf("vhost %q", name))
		return err
	})
	return vhost.completed(limits), err
}

// ListVhosts lists the vhosts that the login may see.
func (c *Client) ListVhosts(ctx context.Context) client.Listing[Vhost] {
	return client.Stream(func(yield func(Vhost) bool) error {
		limits, err := fetch[[]vhostLimits](ctx, c, get("vhost-limits"))
		if err != nil {
			return err
		}
		for vhost, err := range c.vhosts(ctx) {
			if err != nil || !yield(vhost.completed(limits)) {
				return err
			}
		}
		return nil
	})
}

// PutVhost creates a vhost, or changes one that has the limits given as current.
func (c *Client) PutVhost(ctx context.Context, vhost Vhost, current Limits) error {
	vhost.Tags, vhost.Protected = append([]string{}, vhost.Tags...), false
	if err := c.do(ctx, put(vhost, "vhosts", vhost.Name)); err != nil {
		return err
	}
	return c.changeLimits(ctx, "vhost-limits", vhost.Name, current, vhost.Limits, LimitConnections, LimitQueues)
}

// SetVhostProtection has the server refuse, or again allow, the deletion of a vhost.
func (c *Client) SetVhostProtection(ctx context.Context, name string, protected bool) error {
	if protected {
		return c.do(ctx, post(nil, "vhosts", name, "deletion", "protection"))
	}
	return c.do(ctx, remove("vhosts", name, "deletion", "protection"))
}

// DeleteVhost deletes a vhost and all that is in it.
func (c *Client) DeleteVhost(ctx context.Context, name string) error {
	if !c.Product().AtLeast("4.0") {
		// Or a shovel would start once more, and declare its queues in a new vhost of that name.
		shovels, err := client.Collect(c.ListShovels(ctx, name))
		for i := 0; i < len(shovels) && err == nil; i++ {
			err = client.IgnoreNotFound(c.DeleteShovel(ctx, name, shovels[i].Name))
		}
		if err != nil {
			return err
		}
	}
	deletion := remove("vhosts", name).onOwnLinks()
	deletion.long = true
	return c.do(ctx, deletion)
}
