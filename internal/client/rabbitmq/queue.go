package rabbitmq

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The types of queue.
const (
	QueueClassic = "classic"
	QueueQuorum  = "quorum"
	QueueStream  = "stream"
)

// ArgumentQueueType is the argument that chooses a queue's type.
const ArgumentQueueType = "x-queue-type"

const queueColumns = "vhost,name,type,durable,auto_delete,exclusive,arguments"

// Queue holds messages.
type Queue struct {
	Vhost string `json:"vhost"`
	Name  string `json:"name"`
	// Type may be empty in a declaration, for the vhost's default.
	Type       string `json:"type"`
	Durable    bool   `json:"durable"`
	AutoDelete bool   `json:"auto_delete"`
	Exclusive  bool   `json:"exclusive"`
	// Arguments leave out the type, which some versions add and others do not.
	Arguments Table `json:"arguments"`
}

// UnmarshalJSON takes the type out of the arguments.
func (q *Queue) UnmarshalJSON(data []byte) error {
	type fields Queue
	err := json.Unmarshal(data, (*fields)(q))
	delete(q.Arguments, ArgumentQueueType)
	return err
}

// IsBuiltIn reports whether the queue belongs to a connection or to a federation link.
func (q Queue) IsBuiltIn() bool {
	return q.Exclusive || IsServerMade(q.Name)
}

// FindQueue finds a queue.
func (c *Client) FindQueue(ctx context.Context, vhost, name string) (Queue, error) {
	return fetch[Queue](ctx, c, get("queues", vhost, name).columns(queueColumns))
}

// ListQueues lists the queues of a vhost, or of all if it is empty.
func (c *Client) ListQueues(ctx context.Context, vhost string) client.Listing[Queue] {
	// For a vhost named "detailed", the same path lists the queues of all.
	return client.Filter(listInVhost[Queue](ctx, c, get("queues").columns(queueColumns), vhost),
		func(q Queue) bool { return vhost == "" || q.Vhost == vhost })
}

// DeclareQueue creates a queue.
func (c *Client) DeclareQueue(ctx context.Context, queue Queue) error {
	arguments := Table{}
	maps.Copy(arguments, queue.Arguments)
	if queue.Type != "" {
		maps.Copy(arguments, StringTable(map[string]string{ArgumentQueueType: queue.Type}))
	}
	declaration := struct {
		Durable    bool  `json:"durable"`
		AutoDelete bool  `json:"auto_delete"`
		Arguments  Table `json:"arguments"`
	}{queue.Durable, queue.AutoDelete, arguments}
	return c.doInVhost(ctx, queue.Vhost, put(declaration, "queues", queue.Vhost, queue.Name).onOwnLinks())
}

// DeleteQueue deletes a queue with its messages and bindings.
func (c *Client) DeleteQueue(ctx context.Context, vhost, name string) error {
	return c.doInVhost(ctx, vhost, remove("queues", vhost, name).onOwnLinks())
}

// PurgeQueue discards a queue's ready messages. Unacknowledged ones stay.
func (c *Client) PurgeQueue(ctx context.Context, vhost, name string) error {
	defer c.counts.noteChange(queueKey{vhost, name})
	purge := remove("queues", vhost, name, "contents")
	purge.long = true
	return c.doInVhost(ctx, vhost, purge)
}

func (c *Client) listQueueBindings(ctx context.Context, vhost, name string) client.Listing[Binding] {
	return explicit(list[Binding](ctx, c, get("queues", vhost, name, "bindings")))
}
