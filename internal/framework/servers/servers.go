// Package servers reads the provider's blocks, and hands each type the server that it names.
package servers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Description is that of every type's server attribute.
const Description = "The `name` of the provider block that says which server to use. " +
	"Defaults to `\"" + names.DefaultServer + "\"`."

// NameIn returns the server that an object's attributes name.
func NameIn(o object.Object) string { return o.StringOr(names.AttrServer, names.DefaultServer) }

// Subject names that server in a message.
func Subject(o object.Object) string { return fmt.Sprintf("Server %q", NameIn(o)) }

// NewClientFunc builds a client without dialling. options holds the block's attributes, and is nil without a block.
type NewClientFunc[C client.Client] func(settings client.Settings, options object.Object) (C, error)

// Server is a named server, with what the types of one run share about it.
type Server[C client.Client] struct {
	*conns.Server[C]
	Name     string
	Listings refresh.Cache
	Record   record.Record
	// ForceDestroy is the block's list of what may be destroyed with its data.
	ForceDestroy []string

	mentioned atomic.Bool
}

// FirstMention is true once, so that a refresh does not say of each resource what is true of the server.
func (s *Server[C]) FirstMention() bool { return !s.mentioned.Swap(true) }

// Set is one service's servers.
type Set[C client.Client] struct {
	connections  *conns.Servers[C]
	forceDestroy map[string][]string

	mutex  sync.Mutex
	byName map[string]*Server[C]
}

// Configure builds the clients of the servers in the provider's configuration and environment. It dials nothing.
func Configure[C client.Client](
	block Block, provider object.Object, environment conns.Environment, newClient NewClientFunc[C],
) (*Set[C], diag.Diagnostics) {
	with := func(options object.Object) conns.NewClientFunc[C] {
		return func(settings client.Settings) (C, error) { return newClient(settings, options) }
	}
	service := block.Service
	connections := conns.NewServers(service, environment, newLogger(), with(nil))
	blocks := provider.Blocks(service.Name)
	if len(blocks) == 0 && !provider.IsKnown(service.Name) {
		connections.ExpectUnknown()
	}

	var diags diag.Diagnostics
	forceDestroy := map[string][]string{}
	for i, settings := range blocks {
		if settings == nil || !settings.IsKnown(names.AttrName) {
			connections.ExpectUnknown()
			continue
		}
		config := block.config(settings)
		forceDestroy[config.Name] = settings.Strings(names.AttrForceDestroy)
		if err := connections.Add(config, with(settings)); err != nil {
			summary := "Unable to Configure " + service.Display + " Server"
			diags.AddAttributeError(path.Root(service.Name).AtListIndex(i), summary, report.Detail("", err))
		}
	}
	return &Set[C]{connections: connections, forceDestroy: forceDestroy, byName: map[string]*Server[C]{}}, diags
}

// Get returns the server of that name.
func (s *Set[C]) Get(name string) (*Server[C], error) {
	if s == nil {
		return nil, errors.New("the provider has not been configured")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byName[name] == nil {
		connection, err := s.connections.Get(name)
		if err != nil {
			return nil, err
		}
		s.byName[name] = &Server[C]{Server: connection, Name: name, ForceDestroy: s.forceDestroy[name]}
	}
	return s.byName[name], nil
}

// Names returns those of the servers that have a block or are in the environment, sorted.
func (s *Set[C]) Names() []string { return s.connections.Names() }

// HasFailed reports whether connecting to a server has been given up on.
func (s *Set[C]) HasFailed(name string) bool {
	server, err := s.Get(name)
	return err != nil || server.HasFailed()
}

// Abandoned returns the deletes that still wait, on any of them, for a create that will not come.
func (s *Set[C]) Abandoned() (finishes []func(context.Context)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, server := range s.byName {
		finishes = append(finishes, server.Record.Abandoned()...)
	}
	return finishes
}

// Close ends the connections to all of them.
func (s *Set[C]) Close() { s.connections.Close() }
