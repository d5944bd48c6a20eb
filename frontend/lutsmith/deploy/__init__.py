"""A server and a client on different machines, over HTTP. It needs the `serve` extra.

The client uploads its evaluation keys once, and then posts encrypted arguments. A bearer token says
who makes each request. The keys, the tokens and a class's fields are all in one database.

    settings    the limits of a server
    tokens      who may call, and in which roles
    keys        the evaluation keys that the server holds
    functions   from a request's body to the computation that it asks for
    jobs        runs computations, fairly among users
    monitoring  metrics and the log
    javascript  restates a model's steps for the client in JavaScript
    routes      the HTTP interface
    serving     `serve`, which listens
    connection  one request from a client, with its retries
    remote      `RemoteServer`, the other end
"""
