package framework

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/names"
)

const serverDescription = "The `name` of the provider block that says which server to use. Defaults to `\"" + names.DefaultServer + "\"`."

// Servers are one service's configured servers.
type Servers interface {
	Close()
}

// ProviderData is what the provider hands to every type: the servers of each service, by its name.
type ProviderData map[string]Servers

type serverSet[C client.Client] struct {
	*conns.Servers[C]

	mutex  sync.Mutex
	byName map[string]*server[C]
}

// server is a named server, with what the types of one run share about it.
type server[C client.Client] struct {
	*conns.Server[C]
	name     string
	listings refresh.Cache
	claims   claims
	// warned and failureShown keep a refresh from saying of each resource what is true of the server.
	warned, failureShown atomic.Bool
}

func (s *serverSet[C]) get(name string) (*server[C], error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byName[name] == nil {
		connection, err := s.Get(name)
		if err != nil {
			return nil, err
		}
		s.byName[name] = &server[C]{Server: connection, name: name}
	}
	return s.byName[name], nil
}

// base is embedded in every type.
type base[C client.Client] struct {
	typeInfo[C]
	servers *serverSet[C]
}

func (b *base[C]) configure(providerData any, diags *diag.Diagnostics) {
	if providerData == nil {
		return
	}
	data, _ := providerData.(ProviderData)
	servers, ok := data[b.service.Name].(*serverSet[C])
	if !ok {
		diags.AddError(b.summary("Configure"), fmt.Sprintf("The provider handed over %T, which holds no %s servers. This is a bug in the provider.", providerData, b.service.Display))
		return
	}
	b.servers = servers
}

// server returns the server that an object's attributes name.
func (b *base[C]) server(object values) (*server[C], error) {
	if b.servers == nil {
		return nil, errors.New("the provider has not been configured")
	}
	return b.servers.get(object.serverName())
}

// writableServer is server for a caller that may write, which outdates the shared listings.
func (b *base[C]) writableServer(object values) (*server[C], error) {
	server, err := b.server(object)
	if err == nil {
		server.listings.Drop()
	}
	return server, err
}

func ignoreUnknown(err error) error {
	if errors.Is(err, conns.ErrUnknown) {
		return nil
	}
	return err
}
