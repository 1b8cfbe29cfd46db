// A second unit, which gives the first one's names to other things.
typedef struct { double x, y; } Point;
struct Node { double value; };
struct List { struct Node *head; };
typedef struct { int fd; } *Stream;
struct Handle { long id; };
enum Local { Disputed = 2 } otherLocal;

Point flip(Point p) { return (Point){p.y, p.x}; }
double otherFirst(struct List *list) { return list->head->value; }
int descriptor(Stream s) { return s->fd; }
long identify(struct Handle *handle) { return handle->id; }
