//! A small game with a class of its own: collect every coin, and the door opens.
//!
//!     cargo run --example coins --features player                      # plays the yard
//!     cargo run --example coins --features player -- --classes         # prints classes.json, for the editor
//!     cargo run --example coins --features player -- my.tpack          # plays your own level

use transom_runtime::{Behaviour, Class, Classes, Context, Entity, Error, Game, Pack};

struct Coin;

impl Behaviour for Coin {
    fn tick(&mut self, context: &mut Context) {
        let Some(coin) = context.get(context.entity()) else { return };
        let (position, speed) = (coin.position(), coin.number("spin").unwrap_or_default());
        context.place(position, (context.time() * speed % 360.0) as f32).ok();
    }

    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {
        if entered && visitor == Entity::PLAYER {
            context.fire("taken", "");
            context.remove();
        }
    }
}

fn classes() -> Result<Classes, Error> {
    let coin = Class::new("coin", "The player takes it by walking into it.", || Coin)
        .volume()
        .model("starter/models/ball.dse")
        .number("spin", 180.0, -720.0..=720.0, "In degrees a second.")
        .output("taken", "The player has it.");
    let mut classes = Classes::default();
    classes.add(coin)?;
    Ok(classes)
}

fn coins_left(game: &Game) -> usize {
    game.entities().filter_map(|it| game.get(it)).filter(|it| it.class() == "coin").count()
}

fn main() -> Result<(), Error> {
    let pack = match std::env::args().nth(1).as_deref() {
        Some("--classes") => {
            print!("{}", classes()?.to_json());
            return Ok(());
        }
        Some(path) => Pack::open(path)?,
        None => Pack::from_bytes(include_bytes!("yard.tpack"))?,
    };
    let mut known = usize::MAX;
    transom_runtime::play(Game::start(&pack, None, &classes()?)?, |game| {
        let left = coins_left(game);
        if std::mem::replace(&mut known, left) != left {
            println!("Coins left: {left}");
            for door in game.find("Door").into_iter().filter(|_| left == 0) {
                game.send(door, "open", "").ok();
            }
        }
    })
}
