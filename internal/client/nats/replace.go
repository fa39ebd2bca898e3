package nats

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// stepTimeout is how long a step of a replacement is repeated.
	stepTimeout = 2 * time.Minute
	// standInLifetime frees the messages of a replacement that was never finished.
	standInLifetime = time.Hour
)

// storedConsumer has a consumer's settings as the server wrote them.
type storedConsumer struct {
	Name string `json:"name"`
	stored
}

func (s storedConsumer) isUsers() bool {
	var config ConsumerConfig
	return json.Unmarshal(s.Config, &config) == nil && config.IsUsers()
}

// ReplaceStream deletes a stream with its messages, and creates it again with its durable
// consumers. If the server refuses the new stream or a consumer, the old settings are put back.
func (c *Client) ReplaceStream(ctx context.Context, config StreamConfig) error {
	name := config.Name
	old, err := ask[stored](ctx, c, streamInfo(name))
	if errors.Is(err, client.ErrNotFound) {
		return c.CreateStream(ctx, config)
	} else if err != nil {
		return err
	}
	consumers, err := client.Collect(client.Filter(pages[storedConsumer](ctx, c, "CONSUMER.LIST", name), storedConsumer.isUsers))
	if err != nil {
		return err
	}

	// From here on only this call knows the consumers, so it outlasts a cancellation and repeats its own steps.
	ctx = context.WithoutCancel(ctx)
	remove := func() error { return client.IgnoreNotFound(c.insist(ctx, deleteStream(name))) }
	if err := remove(); err != nil {
		return err
	}
	refusal := c.rebuildStream(ctx, name, config, consumers)
	if refusal == nil {
		return nil
	}
	if err = remove(); err == nil {
		err = c.rebuildStream(ctx, name, old.Config, consumers)
	}
	if err != nil {
		var names []string
		for _, consumer := range consumers {
			names = append(names, consumer.Name)
		}
		return client.Errorf(nil, "%v; and putting the old stream back failed: %v", refusal, err).
			WithRemedy("Check that it still has its consumers: %s.", cmp.Or(strings.Join(names, ", "), "none"))
	}
	return client.Errorf(nil, "%v. The stream has its old settings and its consumers", refusal).WithRemedy("%s",
		client.Remedy(refusal))
}

// insist repeats a call while the server is busy or away.
func (c *Client) insist(ctx context.Context, request call) error {
	return client.Retry(ctx, c.settings.Log, stepTimeout, client.IsTransient, func() error { return c.tell(ctx, request) })
}

func (c *Client) rebuildStream(ctx context.Context, name string, config any, consumers []storedConsumer) error {
	if err := c.insist(ctx, createStream(name, config)); err != nil {
		return err
	}
	for _, consumer := range consumers {
		if err := c.insist(ctx, putConsumer(name, consumer.Name, "create", consumer.Config)); err != nil {
			return client.Errorf(nil, "the new stream cannot have consumer %q: %v", consumer.Name, err).
				WithRemedy("Change or delete that consumer first, in an apply of its own.")
		}
	}
	return nil
}

// CreateStandIn makes a consumer that waits for the same messages as one that is about to be replaced, so that a
// stream with interest retention goes on storing them. It returns the stand-in's name, and is safe to repeat.
func (c *Client) CreateStandIn(ctx context.Context, stream Stream, consumer string, filters []string) (string, error) {
	config := ConsumerConfig{
		Name:              fmt.Sprintf("stand-in-%.8x", sha256.Sum256([]byte(consumer))),
		Description:       "Holds messages while a consumer is replaced",
		AckPolicy:         AckExplicit,
		InactiveThreshold: min(standInLifetime, cmp.Or(stream.Config.ConsumerLimits.InactiveThreshold, standInLifetime)),
	}
	config.SetFilters(filters)
	return config.Name, c.tell(ctx, putConsumer(stream.Config.Name, config.Name, "", config))
}
